import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { forecastMoves, type DrainPreview } from '../drain/preview.js';
import { explainWaits, type Remaining } from '../drain/progress.js';
import { rehearse, type Inputs } from '../state/draft.js';
import type { Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { rebalanceDeciders } from './decide.js';
import type { Rebalance } from './model.js';

function subjectsOf(state: State, rebalance: Rebalance | undefined): Allocation[] {
  return rebalance?.moves.flatMap(({ allocId }) => state.allocations.get(allocId) ?? []) ?? [];
}

/** Plans a rebalance and runs the real drainer and scheduler on it, and changes nothing. */
export function previewRebalance(state: State, pool: string, inputs: Inputs, stateful = false): DrainPreview | Refusal {
  return rehearse(state, inputs, (draft) => {
    const result = rebalanceDeciders.StartRebalance(draft, { type: 'StartRebalance', pool, stateful });
    if (!result.ok) return result;
    const rebalance = state.rebalances.get(result.createdId ?? null);
    const why = new Map(rebalance?.moves.map(({ allocId, reason }) => [allocId, reason]));
    const preview = forecastMoves(draft, subjectsOf(state, rebalance).filter(isLive));
    const moves = preview.moves.map((move) => ({ ...move, reason: `${why.get(move.allocId)}: ${move.reason}` }));
    return { ...preview, moves, stops: [] };
  });
}

export function rebalanceProgress(state: State, rebalance: Rebalance, nowMs: number): Remaining[] {
  if (rebalance.status !== 'running') return [];
  const left = subjectsOf(state, rebalance).filter((alloc) => !hasEnded(alloc));
  return explainWaits(state, left, nowMs);
}
