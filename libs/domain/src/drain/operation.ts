import { refuseIfDecommissioning } from '../fleet/join.js';
import { priorityOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { unendedOn } from '../node/silence.js';
import type { CommandOf } from '../state/commands.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { isUnfinished, operationOf } from './evolve.js';
import { cancelDrain, setDrain } from './set.js';

/** Keeps an operation's start and its cancel within one commit each. */
const MAX_OPERATION_NODES = 10_000;

function topPriorityOn(state: State, nodeId: string): number {
  const movable = unendedOn(state, nodeId).filter(({ jobType }) => jobType === 'service');
  return Math.max(0, ...movable.map((alloc) => priorityOf(state, jobKey(alloc))));
}

/** Starts the next nodes, those with the most important work first, or ends the operation. */
export function advanceOperation(draft: Draft, operationId: string): void {
  const { state } = draft;
  const operation = state.drainOperations.get(operationId);
  if (operation?.status !== 'draining') return;
  const unfinished = operation.nodes.filter(isUnfinished);
  if (unfinished.length === 0) return draft.emit({ type: 'DrainOperationEnded', operationId, status: 'complete' });
  const waiting = unfinished.filter(({ status }) => status === 'waiting');
  const room = operation.maxNodes - (unfinished.length - waiting.length);
  if (room <= 0) return;
  const next = waiting
    .map(({ nodeId }) => ({ node: state.nodes.get(nodeId), priority: topPriorityOn(state, nodeId) }))
    .sort((a, b) => b.priority - a.priority);
  for (const { node } of next.slice(0, room)) {
    if (node && !draft.full) setDrain(draft, node, operation.spec, operation.meta, operation.accessorId);
  }
}

export function startOperation(draft: Draft, { type: _, ...request }: CommandOf<'StartDrainOperation'>): Result {
  const nodeIds = [...new Set(request.nodeIds)];
  if (nodeIds.length === 0) return refuse('invalid', `no node matches ${request.selection}`);
  if (nodeIds.length > MAX_OPERATION_NODES) {
    return refuse('invalid', `one drain takes ${MAX_OPERATION_NODES} nodes at most, not ${nodeIds.length}`);
  }
  if (request.maxNodes < 1) return refuse('invalid', 'MaxNodes must be at least 1');
  for (const nodeId of nodeIds) {
    const node = draft.state.nodes.get(nodeId);
    if (!node) return refuse('not-found', `node not found: ${nodeId}`);
    const other = operationOf(draft.state, nodeId);
    if (other) return refuse('conflict', `node "${node.name}" is already part of drain ${other.id}`);
  }
  const operationId = draft.newId();
  draft.emit({ type: 'DrainOperationStarted', operationId, ...request, nodeIds });
  advanceOperation(draft, operationId);
  return { ok: true, createdId: operationId };
}

/** Nodes that have finished draining stay ineligible, as after a drain of one node. */
export function cancelOperation(
  draft: Draft,
  { operationId, markEligible, accessorId }: CommandOf<'CancelDrainOperation'>,
): Result {
  const operation = draft.state.drainOperations.get(operationId);
  if (!operation) return refuse('not-found', 'drain not found');
  if (operation.status === 'canceled') return DONE;
  if (operation.status === 'complete') return refuse('conflict', 'the drain is already complete');
  for (const { nodeId, wasEligible } of operation.nodes.filter(isUnfinished)) {
    const node = draft.state.nodes.get(nodeId);
    const staying = node !== undefined && !refuseIfDecommissioning(draft.state, node);
    cancelDrain(draft, nodeId, markEligible && wasEligible && staying, {}, accessorId);
  }
  draft.emit({ type: 'DrainOperationEnded', operationId, status: 'canceled' });
  return DONE;
}
