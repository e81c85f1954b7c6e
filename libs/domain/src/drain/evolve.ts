import { updateNode } from '../node/update.js';
import type { Evolvers } from '../state/evolve.js';
import { stampsAt } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import type { DrainEvent } from './events.js';
import type { DrainOperation } from './model.js';

type Member = DrainOperation['nodes'][number];

/** Leaves the key out, so that a row equals its stored form. */
function signed(accessorId: string | undefined): { accessorId?: string } {
  return accessorId === undefined ? {} : { accessorId };
}

export function isUnfinished({ status }: Member): boolean {
  return status === 'waiting' || status === 'draining';
}

/** The operation that has yet to finish with this node. There is at most one. */
export function operationOf(state: State, nodeId: string): DrainOperation | undefined {
  return state.drainOperationsByStatus
    .get('draining')
    .find(({ nodes }) => nodes.some((member) => member.nodeId === nodeId && isUnfinished(member)));
}

export function markInOperation(state: State, nodeId: string, status: Member['status'], at: Moment): void {
  const operation = operationOf(state, nodeId);
  if (!operation) return;
  const nodes = operation.nodes.map((member) => (member.nodeId === nodeId ? { ...member, status } : member));
  state.drainOperations.put({ ...operation, nodes, ...stampsAt(at, operation) });
}

export const drainEvolvers: Evolvers<DrainEvent> = {
  DrainSet(state, { nodeId, drainId, spec, forceAtMs, meta, accessorId }, at): void {
    const node = state.nodes.get(nodeId);
    if (!node) return;
    const startedAtMs = node.drain?.startedAtMs ?? at.timeMs;
    const drain = { ...spec, id: drainId, startedAtMs, forceAtMs, forced: node.drain?.forced ?? false };
    const lastDrain = { status: 'draining', startedAtMs, updatedAtMs: at.timeMs, meta, ...signed(accessorId) } as const;
    const message = node.drain ? 'Node drain strategy updated' : 'Node drain strategy set';
    updateNode(state, node, { drain, lastDrain, eligible: false }, at, { subsystem: 'Drain', message });
    markInOperation(state, nodeId, 'draining', at);
  },

  DrainForced(state, { nodeId }, at): void {
    const node = state.nodes.get(nodeId);
    if (node?.drain) updateNode(state, node, { drain: { ...node.drain, forced: true } }, at);
  },

  DrainCancelled(state, { nodeId, markEligible, meta, accessorId }, at): void {
    const node = state.nodes.get(nodeId);
    if (!node) return;
    const lastDrain = node.drain
      ? ({
          status: 'canceled',
          startedAtMs: node.drain.startedAtMs,
          updatedAtMs: at.timeMs,
          meta,
          ...signed(accessorId),
        } as const)
      : node.lastDrain;
    const patch = { drain: null, lastDrain, eligible: markEligible || node.eligible };
    updateNode(state, node, patch, at, { subsystem: 'Drain', message: 'Node drain disabled' });
    markInOperation(state, nodeId, 'canceled', at);
  },

  DrainCompleted(state, { nodeId }, at): void {
    const node = state.nodes.get(nodeId);
    if (!node?.lastDrain) return;
    const lastDrain = { ...node.lastDrain, status: 'complete', updatedAtMs: at.timeMs } as const;
    const details: Record<string, string> = node.drain?.forced ? { deadline_reached: 'true' } : {};
    const notice = { subsystem: 'Drain', message: 'Node drain complete', details } as const;
    updateNode(state, node, { drain: null, lastDrain }, at, notice);
    markInOperation(state, nodeId, 'complete', at);
  },

  DrainOperationStarted(state, { operationId, nodeIds, selection, maxNodes, spec, meta, accessorId }, at): void {
    const nodes = nodeIds.map((nodeId): Member => {
      const node = state.nodes.get(nodeId);
      return { nodeId, status: node?.drain ? 'draining' : 'waiting', wasEligible: node?.eligible ?? false };
    });
    const settings = { selection, maxNodes, spec, meta, ...signed(accessorId) };
    state.drainOperations.put({ id: operationId, status: 'draining', nodes, ...settings, ...stampsAt(at) });
    // All at once, so that no copy moves to a node whose turn is yet to come.
    for (const nodeId of nodeIds) {
      const node = state.nodes.get(nodeId);
      const details = { drain_id: operationId };
      const notice = { subsystem: 'Drain', message: 'Node is waiting its turn to drain', details } as const;
      if (node && !node.drain) updateNode(state, node, { eligible: false }, at, notice);
    }
  },

  DrainOperationEnded(state, { operationId, status }, at): void {
    const operation = state.drainOperations.get(operationId);
    if (operation) state.drainOperations.put({ ...operation, status, ...stampsAt(at, operation) });
  },
};
