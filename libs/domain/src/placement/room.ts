import type { Allocation, Placement } from '../allocation/model.js';
import type { GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { lesser, minus, plus, shortOf, type Resources } from '../resources/resources.js';
import type { State } from '../state/state.js';
import { takenStaticPort } from './ports.js';

export interface Room {
  /** The dimension in which the node has no room, in the words that the `nomad` CLI prints. */
  readonly shortage: string | null;
  /** How full the copy would make the node, from 0 to 1. */
  readonly fill: number;
}

/** How one more copy would fit on the node, once `leaving` have exited. */
export function roomOn(
  state: State,
  node: Node,
  group: GroupSpec,
  resources: Resources,
  leaving: readonly Allocation[] = [],
): Room {
  const unused = minus(minus(node.resources, node.reserved), state.usage.of(node.id));
  const free = leaving.reduce((sum, alloc) => plus(sum, alloc.resources), unused);
  const port = takenStaticPort(state, node, group, leaving);
  const left = minus(free, resources);
  return {
    shortage: shortOf(free, resources) ?? (port && `network: reserved port collision ${port}`),
    fill: 1 - (left.cpuMhz / node.resources.cpuMhz + left.memoryMiB / node.resources.memoryMiB) / 2,
  };
}

/** Whether a new allocation already counts on the room that this one will leave. */
export function isClaimed(state: State, allocId: string): boolean {
  return state.allocationsByAwaited
    .get(allocId)
    .some(({ inherits }) => inherits.some((from) => from.allocId === allocId));
}

/** How much of what it needs a new allocation takes over from each of those that are leaving. */
export function inheritance(needed: Resources, leaving: readonly Allocation[]): Placement['inherits'] {
  let owed = needed;
  return leaving.map(({ id, resources: held }) => {
    const resources = lesser(held, owed);
    owed = minus(owed, resources);
    return { allocId: id, resources };
  });
}
