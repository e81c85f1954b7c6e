import { hasEnded } from '../allocation/model.js';
import { changedAllocation } from '../allocation/row.js';
import { markInOperation } from '../drain/evolve.js';
import { forgetStore } from '../format/evolve.js';
import { poolEvolvers } from '../pool/evolve.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { NodeEvent } from './events.js';
import { ELIGIBLE_AT_START, type Node, type NodeStatus } from './model.js';
import { updateNode } from './update.js';

function statusNotice(from: NodeStatus, to: NodeStatus): string | null {
  if (to === 'initializing') return null;
  if (to === 'ready') return from === 'initializing' ? null : 'Node reregistered by heartbeat';
  return from === 'disconnected' ? 'Node did not reconnect in time' : 'Node heartbeat missed';
}

function withoutReturn({ lastDrain }: Node): Node['lastDrain'] {
  if (lastDrain?.meta[ELIGIBLE_AT_START] === undefined) return lastDrain;
  const { [ELIGIBLE_AT_START]: _, ...meta } = lastDrain.meta;
  return { ...lastDrain, meta };
}

export const nodeEvolvers: Evolvers<NodeEvent> = {
  NodeRegistered(state, { nodeId, secretHash, profile, createdPool }, at): void {
    if (createdPool)
      poolEvolvers.PoolApplied(state, { type: 'PoolApplied', name: profile.pool, description: '', meta: {} }, at);
    const known = state.nodes.get(nodeId);
    const node: Node = known ?? {
      ...profile,
      id: nodeId,
      secretHash,
      status: 'initializing',
      statusSinceMs: at.timeMs,
      eligible: true,
      drain: null,
      lastDrain: null,
      notices: [],
      ...indexesAt(at),
    };
    const notice = known ? undefined : ({ subsystem: 'Cluster', message: 'Node registered' } as const);
    updateNode(state, node, { ...profile, secretHash }, at, notice);
    for (const alloc of state.allocationsByNode.get(nodeId)) {
      if (hasEnded(alloc) || alloc.address === profile.address) continue;
      state.allocations.put(changedAllocation(alloc, { address: profile.address }, at));
    }
  },

  NodeStatusChanged(state, { nodeId, status }, at): void {
    const node = state.nodes.get(nodeId);
    if (!node) return;
    const message = statusNotice(node.status, status);
    const notice = message === null ? undefined : ({ subsystem: 'Cluster', message } as const);
    updateNode(state, node, { status, statusSinceMs: at.timeMs }, at, notice);
  },

  NodeAwaitsPool(state, { nodeId, pool, region }, at): void {
    const node = state.nodes.get(nodeId);
    const message = `Node registered but waiting for node pool to be created: create "${pool}" in region "${region}"`;
    if (node) updateNode(state, node, {}, at, { subsystem: 'Cluster', message, details: { node_pool: pool, region } });
  },

  EligibilitySet(state, { nodeId, eligible }, at): void {
    const node = state.nodes.get(nodeId);
    const message = `Node marked as ${eligible ? 'eligible' : 'ineligible'} for scheduling`;
    if (node)
      updateNode(state, node, { eligible, lastDrain: withoutReturn(node) }, at, { subsystem: 'Cluster', message });
  },

  NodePurged(state, { nodeId }, at): void {
    markInOperation(state, nodeId, 'complete', at);
    forgetStore(state, nodeId);
    state.nodes.remove(nodeId);
  },
};
