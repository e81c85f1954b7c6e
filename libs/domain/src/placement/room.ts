import type { GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { minus, shortOf, type Resources } from '../resources/resources.js';
import type { State } from '../state/state.js';
import { takenStaticPort } from './ports.js';

export function freeOn(state: State, node: Node): Resources {
  return minus(minus(node.resources, node.reserved), state.usage.of(node.id));
}

/** The dimension in which the node has no room for one more copy, in the words that the `nomad` CLI prints. */
export function shortageOn(state: State, node: Node, group: GroupSpec, resources: Resources): string | null {
  const short = shortOf(freeOn(state, node), resources);
  if (short) return short;
  const port = takenStaticPort(state, node, group);
  return port && `network: reserved port collision ${port}`;
}
