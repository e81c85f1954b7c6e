import type { Allocation } from '../allocation/model.js';
import type { Node } from '../node/model.js';
import { refuse, type Refusal } from '../state/result.js';

/** Stands where an agent's node has the hash of its secret. No secret hashes to it, so neither can take the other's id. */
export const FOREIGN_SECRET_HASH = 'foreign';

/** It registered through the inbox, and has no agent: no store, no connection and no logs. */
export function isForeign(node: Pick<Node, 'secretHash'>): boolean {
  return node.secretHash === FOREIGN_SECRET_HASH;
}

/** A foreign node starts whatever it sees, so it is not shown what must wait for another copy to exit. */
export function isHiddenFromForeignNode({ waitsFor }: Pick<Allocation, 'waitsFor'>): boolean {
  return waitsFor.length > 0;
}

export function asForeign(node: Node | undefined): { ok: true; node: Node } | Refusal {
  if (!node) return refuse('not-found', 'node not found: send drover.node.register first');
  if (isForeign(node)) return { ok: true, node };
  return refuse('forbidden', `node "${node.name}" did not register through the inbox, so no message may speak for it`);
}
