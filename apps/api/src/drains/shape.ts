import { timeOfDayMs } from '#libs/clock';
import {
  drainProgress,
  rebalanceProgress,
  type Authorizer,
  type DrainOperation,
  type DrainPreview,
  type DrainSpec,
  type Node,
  type Rebalance,
  type RebalanceMove,
  type Remaining,
  type State,
} from '#libs/domain';
import { indexesOf, nanoseconds, type Wire } from '../wire/values.js';

export function drainSpecShape({ deadlineMs, ignoreSystemJobs }: DrainSpec): Wire {
  return { Deadline: nanoseconds(deadlineMs), IgnoreSystemJobs: ignoreSystemJobs };
}

function visible<Copy extends { readonly namespace: string }>(acl: Authorizer, copies: readonly Copy[]): Copy[] {
  return copies.filter(({ namespace }) => acl.namespace(namespace, 'read-job'));
}

function remainingShape({ allocId, namespace, jobId, group, reason }: Remaining): Wire {
  return { AllocID: allocId, Namespace: namespace, JobID: jobId, TaskGroup: group, Reason: reason };
}

function moveShape(move: Omit<RebalanceMove, 'targetNodeId'> & { targetNodeId: string | null }): Wire {
  return { ...remainingShape(move), NodeID: move.nodeId, TargetNodeID: move.targetNodeId };
}

/** `Safe` is of the whole, also where the caller sees only a part. */
export function previewShape(acl: Authorizer, { safe, moves, stops }: DrainPreview): Wire {
  return {
    Safe: safe,
    Moves: visible(acl, moves).map((move) => ({ ...moveShape(move), Outage: move.outage })),
    Stops: visible(acl, stops).map(remainingShape),
  };
}

function remainingOn(acl: Authorizer, state: State, node: Node | undefined): Wire[] {
  return node?.drain ? visible(acl, drainProgress(state, node, timeOfDayMs())).map(remainingShape) : [];
}

export function progressShape(acl: Authorizer, state: State, node: Node): Wire {
  return {
    Status: node.drain ? 'draining' : (node.lastDrain?.status ?? 'none'),
    Remaining: remainingOn(acl, state, node),
  };
}

export function operationShape(acl: Authorizer, state: State, operation: DrainOperation): Wire {
  return {
    ID: operation.id,
    Status: operation.status,
    Selection: operation.selection,
    MaxNodes: operation.maxNodes,
    DrainSpec: drainSpecShape(operation.spec),
    Meta: operation.meta,
    Nodes: operation.nodes.map(({ nodeId, status }) => ({
      NodeID: nodeId,
      Status: status,
      Remaining: status === 'draining' ? remainingOn(acl, state, state.nodes.get(nodeId)) : [],
    })),
    ...indexesOf(operation),
  };
}

export function rebalanceShape(acl: Authorizer, state: State, rebalance: Rebalance): Wire {
  const remaining = rebalance.status === 'running' ? rebalanceProgress(state, rebalance, timeOfDayMs()) : [];
  return {
    ID: rebalance.id,
    NodePool: rebalance.pool,
    Status: rebalance.status,
    Moves: visible(acl, rebalance.moves).map(moveShape),
    Remaining: visible(acl, remaining).map(remainingShape),
    ...indexesOf(rebalance),
  };
}
