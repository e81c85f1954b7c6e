import type { Evolvers } from '../state/evolve.js';
import { stampsAt } from '../state/stamps.js';
import type { RebalanceEvent } from './model.js';

export const rebalanceEvolvers: Evolvers<RebalanceEvent> = {
  RebalanceStarted({ rebalances }, { rebalanceId, pool, moves }, at): void {
    rebalances.put({ id: rebalanceId, pool, status: 'running', moves, ...stampsAt(at) });
  },
  RebalanceEnded({ rebalances }, { rebalanceId, status }, at): void {
    const rebalance = rebalances.get(rebalanceId);
    if (rebalance) rebalances.put({ ...rebalance, status, ...stampsAt(at, rebalance) });
  },
};
