import type { NodeEvent } from '../node/events.js';
import type { Node, NodeStatus } from '../node/model.js';
import { ofRow, type Fact, type Teller, type Tellers } from './fact.js';
import type { Scene } from './scene.js';
import { nodeNamePrefix, rowSubject } from './subjects.js';
import { theNode } from './words.js';

const STATUSES: Readonly<Record<NodeStatus, string>> = {
  initializing: 'is initializing',
  ready: 'is ready',
  disconnected: 'is disconnected: it missed its heartbeats',
  down: 'is down: it missed its heartbeats',
};

export function ofNode<Event extends { readonly nodeId: string }>(
  tell: (node: Node, event: Event, scene: Scene) => Fact | readonly Fact[],
): Teller<Event> {
  return ofRow('nodes', ({ nodeId }) => nodeId, tell);
}

/** It is part of the history of the node's pool too. */
export function nodeFact(node: Node, what: string): Fact {
  return { summary: `${theNode(node)} ${what}`, about: [rowSubject('nodes', node.id), rowSubject('pools', node.pool)] };
}

/** Something that decides whether work can run there. */
export function nodeTurn(node: Node, what: string): Fact {
  return { ...nodeFact(node, what), decides: [rowSubject('nodes', node.id)] };
}

/** It also makes the node's history findable by its name. */
export function nodeArrival(node: Node, what: string): Fact {
  const fact = nodeTurn(node, what);
  return { ...fact, about: [...fact.about, nodeNamePrefix(node.name) + node.id] };
}

export const nodeTellers: Tellers<NodeEvent> = {
  NodeRegistered: ofNode((node, { createdPool }, scene) => {
    const before = scene.before('nodes', node.id);
    const place = `in pool ${node.pool}${createdPool ? ', which that created,' : ''} and datacenter ${node.datacenter}`;
    const fact = nodeArrival(node, `registered ${before ? 'again, with changes, ' : ''}${place}`);
    return before ? { ...fact, about: [...fact.about, rowSubject('pools', before.pool)] } : fact;
  }),
  NodeStatusChanged: ofNode((node, { status }) => nodeTurn(node, STATUSES[status])),
  NodeAwaitsPool: ofNode((node, { pool, region }) =>
    nodeFact(node, `waits for pool ${pool} to be created in region ${region}`),
  ),
  EligibilitySet: ofNode((node, { eligible }) =>
    nodeTurn(node, `was marked ${eligible ? 'eligible' : 'ineligible'} for new work`),
  ),
  NodePurged: ofNode((node) => nodeTurn(node, 'was purged')),
};
