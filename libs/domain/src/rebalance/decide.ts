import { isLive } from '../allocation/model.js';
import type { Deciders } from '../state/decide.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import type { Rebalance, RebalanceCommand } from './model.js';
import { finishRebalance } from './moves.js';
import { planRebalance } from './plan.js';

function runningIn(state: State, pool: string): Rebalance | undefined {
  return state.rebalancesByStatus.get('running').find((rebalance) => rebalance.pool === pool);
}

export const rebalanceDeciders: Deciders<RebalanceCommand> = {
  StartRebalance(draft, { pool, stateful }): Result {
    if (!draft.state.pools.get(pool)) return refuse('not-found', 'node pool not found');
    const running = runningIn(draft.state, pool);
    if (running) return { ok: true, createdId: running.id };
    const rebalanceId = draft.newId();
    const moves = planRebalance(draft, pool, stateful);
    draft.emit({ type: 'RebalanceStarted', rebalanceId, pool, moves });
    if (moves.length === 0) finishRebalance(draft, rebalanceId);
    return { ok: true, createdId: rebalanceId };
  },

  CancelRebalance(draft, { pool }): Result {
    const running = runningIn(draft.state, pool);
    if (!running) return refuse('not-found', `no rebalance is running in node pool ${JSON.stringify(pool)}`);
    for (const { allocId } of running.moves) {
      const alloc = draft.state.allocations.get(allocId);
      // On a draining node it has to leave anyway, and the drainer marks it again.
      if (alloc && isLive(alloc) && alloc.migration?.cause === 'rebalance')
        draft.emit({ type: 'MigrationCancelled', allocId });
    }
    draft.emit({ type: 'RebalanceEnded', rebalanceId: running.id, status: 'canceled' });
    return DONE;
  },
};
