import type { Allocation } from '../allocation/model.js';
import type { GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { minus, NO_RESOURCES, plus, shortOf, type Resources } from '../resources/resources.js';
import type { State } from '../state/state.js';
import { takenStaticPort } from './ports.js';

export interface Room {
  /** The dimension in which the node has no room, in the words that the `nomad` CLI prints. */
  readonly shortage: string | null;
  /** How full the copy would make the node, from 0 to 1. */
  readonly fill: number;
}

/** How one more copy would fit on the node, once `leaving` has exited. */
export function roomOn(state: State, node: Node, group: GroupSpec, resources: Resources, leaving?: Allocation): Room {
  const unused = minus(minus(node.resources, node.reserved), state.usage.of(node.id));
  const free = plus(unused, leaving?.resources ?? NO_RESOURCES);
  const port = takenStaticPort(state, node, group, leaving);
  const left = minus(free, resources);
  return {
    shortage: shortOf(free, resources) ?? (port && `network: reserved port collision ${port}`),
    fill: 1 - (left.cpuMhz / node.resources.cpuMhz + left.memoryMiB / node.resources.memoryMiB) / 2,
  };
}
