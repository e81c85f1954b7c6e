import { hasEnded, isLive } from '../allocation/model.js';
import { groupFor, type Group } from '../group/group.js';
import { groupResources } from '../jobspec/index.js';
import { takesWork } from '../node/model.js';
import { belongsOn } from '../placement/feasibility.js';
import { roomOn } from '../placement/room.js';
import type { Draft } from '../state/draft.js';
import type { State } from '../state/state.js';
import type { Rebalance, RebalanceMove } from './model.js';

// Rows never change, and the drainer asks once per move.
const movesByAllocation = new WeakMap<Rebalance, Map<string, RebalanceMove>>();

export function plannedMove(state: State, allocId: string): RebalanceMove | undefined {
  for (const rebalance of state.rebalancesByStatus.get('running')) {
    const moves = movesByAllocation.get(rebalance) ?? new Map(rebalance.moves.map((move) => [move.allocId, move]));
    movesByAllocation.set(rebalance, moves);
    if (moves.has(allocId)) return moves.get(allocId);
  }
  return undefined;
}

/** Checked again before each move: nothing makes a rebalance urgent, so it stops no copy that would be stranded. */
export function targetHasRoom({ state, job, spec }: Group, { targetNodeId }: RebalanceMove): boolean {
  const node = state.nodes.get(targetNodeId);
  if (!node || !takesWork(node) || !belongsOn(node, job, spec)) return false;
  return roomOn(state, node, spec, groupResources(spec)).shortage === null;
}

function isSettled(state: State, move: RebalanceMove): boolean {
  const alloc = state.allocations.get(move.allocId);
  if (!alloc || hasEnded(alloc)) return true;
  const group = groupFor(state, alloc);
  return isLive(alloc) && !alloc.migration && group !== undefined && !targetHasRoom(group, move);
}

/** It ends when each move was made or has lost its target. */
export function finishRebalance(draft: Draft, rebalanceId: string): void {
  const rebalance = draft.state.rebalances.get(rebalanceId);
  if (rebalance?.status === 'running' && rebalance.moves.every((move) => isSettled(draft.state, move))) {
    draft.emit({ type: 'RebalanceEnded', rebalanceId, status: 'complete' });
  }
}
