import { sharedKey } from '../region/model.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { PoolEvent } from './model.js';

export const poolEvolvers: Evolvers<PoolEvent> = {
  PoolApplied({ pools, tombstones }, { type: _, ...settings }, at): void {
    pools.put({ ...settings, ...indexesAt(at, pools.get(settings.name)) });
    tombstones.remove(sharedKey({ kind: 'pool', name: settings.name }));
  },
  PoolDeleted({ pools, tombstones }, { name }, at): void {
    pools.remove(name);
    tombstones.put({ kind: 'pool', name, index: at.index });
  },
};
