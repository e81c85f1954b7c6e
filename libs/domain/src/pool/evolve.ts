import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { PoolEvent } from './model.js';

export const poolEvolvers: Evolvers<PoolEvent> = {
  PoolApplied({ pools }, { name, description, meta }, at): void {
    pools.put({ name, description, meta, ...indexesAt(at, pools.get(name)) });
  },
  PoolDeleted({ pools }, { name }): void {
    pools.remove(name);
  },
};
