import type { Moment, State } from '../state/state.js';
import type { Node, NodeNotice } from './model.js';

/** A node shows its latest notices, as in Nomad. The log keeps them all. */
const MAX_NOTICES = 10;

type Notice = Pick<NodeNotice, 'subsystem' | 'message'> & Partial<Pick<NodeNotice, 'details'>>;

export function updateNode(state: State, node: Node, patch: Partial<Node>, at: Moment, notice?: Notice): void {
  const notices = notice ? [...node.notices, { details: {}, ...notice, ...at }].slice(-MAX_NOTICES) : node.notices;
  // Not by a spread, so that all nodes share a hidden class: see `stamped`.
  state.nodes.put(Object.assign({}, node, patch, { notices, modifyIndex: at.index }));
}
