import { hasEnded, type Allocation, type Port } from '../allocation/model.js';
import { groupPorts, type GroupSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { portKey, type State } from '../state/state.js';

function holdersOnHost(state: State, node: Node, port: Pick<Port, 'static' | 'value'>): Allocation[] {
  return state.allocationsByPort
    .get(portKey(port))
    .filter(({ nodeId }) => state.nodes.get(nodeId)?.hostId === node.hostId);
}

/**
 * A static port that is taken, if there is one. Two nodes on one host may each hold the same static port, since
 * the job asked for it by number, but never a port that Drover picked for another task.
 */
export function takenStaticPort(
  state: State,
  node: Node,
  group: GroupSpec,
  leaving: readonly Allocation[],
): string | null {
  for (const { Label: label, Value: staticPort } of group.Networks[0]?.ReservedPorts ?? []) {
    const holders = [
      ...state.allocationsByNode.get(node.id).filter(({ ports }) => ports.some(({ value }) => value === staticPort)),
      ...holdersOnHost(state, node, { static: false, value: staticPort }),
    ];
    if (holders.some((alloc) => !hasEnded(alloc) && !leaving.some(({ id }) => id === alloc.id)))
      return `${label}=${staticPort}`;
  }
  return null;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return hash;
}

/**
 * Null when the host has no dynamic port left. The search starts at a place that `seed` picks, so that a port is
 * seldom used again soon, and two clusters on one host seldom meet.
 */
export function assignPorts(state: State, node: Node, group: GroupSpec, seed: string): Port[] | null {
  const wanted = groupPorts(group);
  const { min, max } = node.dynamicPorts;
  const size = max - min + 1;
  const isFree = (value: number): boolean =>
    wanted.every(({ staticPort }) => staticPort !== value) &&
    [true, false].every((kind) => holdersOnHost(state, node, { static: kind, value }).length === 0);

  const start = hashOf(seed);
  let tried = 0;
  function nextFree(): number | null {
    while (tried < size) {
      const value = min + ((start + tried++) % size);
      if (isFree(value)) return value;
    }
    return null;
  }

  const ports: Port[] = [];
  for (const { label, staticPort, to } of wanted) {
    const value = staticPort ?? nextFree();
    if (value === null) return null;
    ports.push({ label, value, to, static: staticPort !== null });
  }
  return ports;
}
