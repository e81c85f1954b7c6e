import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { groupFor } from '../group/group.js';
import type { Node } from '../node/model.js';
import type { State } from '../state/state.js';

function awaitsTransfer(state: State, alloc: Allocation): boolean {
  const spec = alloc.stop?.reason === 'migrating' && hasEnded(alloc) ? groupFor(state, alloc)?.spec : undefined;
  if (!spec?.EphemeralDisk.Migrate || alloc.slot >= spec.Count) return false;
  const successor = state.allocations.get(alloc.nextId);
  return successor ? isLive(successor) && successor.status === 'pending' : alloc.nextId === null;
}

/** Copies that have left a draining node while their migrating disks have not. They hold the drain until its deadline. */
export function disksLeftOn(state: State, { id, drain, status }: Node, nowMs: number): Allocation[] {
  if (!drain || status !== 'ready' || (drain.forceAtMs ?? Infinity) <= nowMs) return [];
  return state.allocationsByNode.get(id).filter((alloc) => awaitsTransfer(state, alloc));
}
