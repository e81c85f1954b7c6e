import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import { groupOf, nsToMs } from '../jobspec/index.js';
import { drafted, type Decision, type Draft, type Inputs } from '../state/draft.js';
import { byId } from '../state/order.js';
import { DONE } from '../state/result.js';
import type { State } from '../state/state.js';
import { isInTouch } from './model.js';
import { undergo } from './status.js';

export function unendedOn(state: State, nodeId: string): Allocation[] {
  return state.allocationsByNode
    .get(nodeId)
    .filter((alloc) => !hasEnded(alloc))
    .sort(byId);
}

/** Zero if the allocation is lost as soon as its node falls silent. */
function lostAfterMs(state: State, alloc: Allocation): number {
  if (!isLive(alloc) || alloc.waitsFor.length > 0) return 0;
  return nsToMs(groupOf(versionOf(state, alloc).job.spec, alloc.group)?.Disconnect?.LostAfter ?? 0);
}

function declareSilent(draft: Draft, nodeId: string): void {
  const allocs = unendedOn(draft.state, nodeId).map((alloc) => ({ alloc, waitMs: lostAfterMs(draft.state, alloc) }));
  undergo(draft, nodeId, allocs.some(({ waitMs }) => waitMs > 0) ? 'fell-silent-with-grace' : 'fell-silent');
  for (const { alloc, waitMs } of allocs) {
    if (waitMs > 0) draft.emit({ type: 'AllocationDisconnected', allocId: alloc.id, lostAtMs: draft.nowMs + waitMs });
    else draft.emit({ type: 'AllocationLost', allocId: alloc.id });
  }
}

function giveUpOverdue(draft: Draft, nodeId: string): void {
  for (const { id, lostAtMs } of unendedOn(draft.state, nodeId)) {
    if (draft.dueAt(lostAtMs ?? 0) <= draft.nowMs) draft.emit({ type: 'AllocationLost', allocId: id });
  }
  if (unendedOn(draft.state, nodeId).length === 0) undergo(draft, nodeId, 'grace-ran-out');
}

/**
 * The verdicts on nodes that have stopped answering. One is `disconnected` while any of its allocations has time
 * left in `lost_after`, and `down` otherwise. Nodes that do not fit in the commit are left for the next.
 */
export function judgeSilence(state: State, silentNodeIds: readonly string[], inputs: Inputs): Decision {
  return drafted(state, inputs, (draft) => {
    for (const nodeId of silentNodeIds) {
      const node = state.nodes.get(nodeId);
      if (!draft.full && node && isInTouch(node)) declareSilent(draft, nodeId);
    }
    for (const node of state.nodesByCondition.get('disconnected').sort(byId)) {
      if (!draft.full) giveUpOverdue(draft, node.id);
    }
    return DONE;
  });
}
