import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import type { GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { Resources } from '../resources/resources.js';
import { newestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import { isClaimed, roomOn } from './room.js';

/** Only work whose priority is at least this much lower is evicted. Nomad's rule too. */
const MIN_PRIORITY_GAP = 10;

export interface Claimant {
  readonly priority: number;
  readonly group: GroupSpec;
  readonly resources: Resources;
  /** Copies that it waits for in any case. */
  readonly awaited: readonly Allocation[];
}

export interface Eviction {
  readonly node: Node;
  /** Empty if those that are already stopping will free enough. */
  readonly victims: Allocation[];
  /** The victims, and the stopping copies whose room it needs too. */
  readonly leaving: Allocation[];
  readonly highestPriority: number;
}

function priorityOfCopy(state: State, alloc: Allocation): number {
  return versionOf(state, alloc).job.spec.Priority;
}

/** Who must go for the claimant to fit on the node: the lowest priorities first, and none that is not needed. */
export function evictionOn(
  state: State,
  node: Node,
  { priority, group, resources, awaited }: Claimant,
): Eviction | null {
  // One that is out of reach cannot say when it has gone, and one that has yet to start holds only borrowed room.
  const present = state.allocationsByNode
    .get(node.id)
    .filter(
      (alloc) =>
        !hasEnded(alloc) && alloc.status !== 'unknown' && alloc.waitsFor.length === 0 && !isClaimed(state, alloc.id),
    );
  const goesAnyway = (alloc: Allocation): boolean => !isLive(alloc) || awaited.some(({ id }) => id === alloc.id);
  const worth = (alloc: Allocation): number => (goesAnyway(alloc) ? -Infinity : priorityOfCopy(state, alloc));
  const fitsWithout = (allocs: readonly Allocation[]): boolean =>
    roomOn(state, node, group, resources, allocs).shortage === null;

  let leaving = present.filter((alloc) => worth(alloc) <= priority - MIN_PRIORITY_GAP);
  if (!fitsWithout(leaving)) return null;
  for (const dearest of leaving.toSorted((a, b) => worth(b) - worth(a) || newestFirst(b, a))) {
    const others = leaving.filter((alloc) => alloc !== dearest);
    if (fitsWithout(others)) leaving = others;
  }
  leaving.sort(newestFirst);
  const victims = leaving.filter((alloc) => !goesAnyway(alloc));
  return { node, victims, leaving, highestPriority: Math.max(0, ...victims.map(worth)) };
}

export function mildestFirst(a: Eviction, b: Eviction): number {
  return a.highestPriority - b.highestPriority || a.victims.length - b.victims.length;
}
