import { isLive } from '../allocation/model.js';
import type { Node } from '../node/model.js';
import { unendedOn } from '../node/silence.js';
import type { Draft } from '../state/draft.js';
import type { DrainSpec } from './model.js';

type Meta = Readonly<Record<string, string>>;

export function setDrain(draft: Draft, node: Node, spec: DrainSpec, meta: Meta, accessorId?: string): void {
  // Operators drain again to move the deadline, so a second call is the same drain.
  const drainId = node.drain?.id ?? draft.newId();
  const forceAtMs = spec.deadlineMs === 0 ? null : draft.nowMs + Math.max(spec.deadlineMs, 0);
  draft.emit({ type: 'DrainSet', nodeId: node.id, drainId, spec, forceAtMs, meta, accessorId });
}

/** A copy that was marked to move and has not been stopped stays after all. */
export function cancelDrain(
  draft: Draft,
  nodeId: string,
  markEligible: boolean,
  meta: Meta,
  accessorId?: string,
): void {
  draft.emit({ type: 'DrainCancelled', nodeId, markEligible, meta, accessorId });
  for (const alloc of unendedOn(draft.state, nodeId)) {
    if (isLive(alloc) && alloc.migration?.cause === 'drain')
      draft.emit({ type: 'MigrationCancelled', allocId: alloc.id });
  }
}
