import type { Allocation, Placement } from '../allocation/model.js';
import type { GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { lesser, minus, shortOf, type Resources } from '../resources/resources.js';
import type { Capacity } from '../state/capacity.js';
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
  const capacity = state.capacities.of(node.id);
  if (!capacity) throw new Error(`Node ${node.id} is missing from the state`);
  const needed = leaving.reduce((rest, alloc) => minus(rest, alloc.resources), resources);
  const port = takenStaticPort(state, node, group, leaving);
  return {
    shortage: shortOf(capacity, needed) ?? (port && `network: reserved port collision ${port}`),
    fill: fillOf(capacity, needed),
  };
}

export function fillOf(free: Capacity, needed: Resources): number {
  const cpuLeft = (free.cpuMhz - needed.cpuMhz) / free.totalCpuMhz;
  return 1 - (cpuLeft + (free.memoryMiB - needed.memoryMiB) / free.totalMemoryMiB) / 2;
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
