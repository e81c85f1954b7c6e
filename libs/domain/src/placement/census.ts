// The counts of nodes that go on a placement's record.
import type { Census } from '../allocation/model.js';
import type { Node } from '../node/model.js';
import type { Capacity } from '../state/capacity.js';
import { Tally } from './tally.js';

/** A list of open nodes is replaced whenever one joins, leaves or moves. */
const counted = new WeakMap<readonly Capacity[], Census['available']>();

export function byDatacenter(open: readonly Capacity[]): Census['available'] {
  let entries = counted.get(open);
  if (!entries) {
    const tally = new Tally();
    for (const { node } of open) tally.add(node.datacenter);
    counted.set(open, (entries = tally.entries()));
  }
  return entries;
}

export class Exclusions {
  readonly byReason = new Tally();
  readonly byClass = new Tally();

  add(reason: string, { nodeClass }: Node): void {
    this.byReason.add(reason);
    if (nodeClass !== '') this.byClass.add(nodeClass);
  }
}
