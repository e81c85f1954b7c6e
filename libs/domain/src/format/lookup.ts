import type { Node } from '../node/model.js';
import { FIRST_LEVEL } from '../schema/level.js';
import type { State } from '../state/state.js';
import type { RegionFormat, StoreStatus } from './model.js';

const NEVER_UPGRADED: RegionFormat = {
  of: 'region',
  id: 'region',
  level: FIRST_LEVEL,
  begunIndex: 0,
  snapshotIndex: 0,
};

export function regionFormatOf(state: State): RegionFormat {
  const row = state.format.get(NEVER_UPGRADED.id);
  return row?.of === 'region' ? row : NEVER_UPGRADED;
}

/** The level at which everything in the region is written. */
export function formatLevelOf(state: State): number {
  return regionFormatOf(state).level;
}

export function agentFormatKey(nodeId: string): string {
  return `agent:${nodeId}`;
}

export function storeStatusOf(state: State, nodeId: string): StoreStatus | undefined {
  const row = state.format.get(agentFormatKey(nodeId));
  return row?.of === 'agent' ? row.store : undefined;
}

export interface AgentStore {
  readonly node: Node;
  readonly store: StoreStatus;
}

/** Imported nodes, and those that joined through the inbox, have no store and are not among these. */
export function agentStores(state: State): AgentStore[] {
  return state.nodes
    .all()
    .flatMap((node) => {
      const store = storeStatusOf(state, node.id);
      return store ? [{ node, store }] : [];
    })
    .sort((a, b) => (a.node.id < b.node.id ? -1 : 1));
}

export function describeAgent({ name, id, status }: Node): string {
  return `the agent of node ${JSON.stringify(name)} (${id}${status === 'ready' ? '' : `, ${status}`})`;
}

/** Names the agents that, as last seen, do not support `level`. */
export function agentsBelow(state: State, level: number): string[] {
  return agentStores(state)
    .filter(({ store }) => store.supports < level)
    .map(({ node }) => describeAgent(node));
}
