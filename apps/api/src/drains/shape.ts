import {
  drainProgress,
  rebalanceProgress,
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

function remainingShape({ allocId, namespace, jobId, group, reason }: Remaining): Wire {
  return { AllocID: allocId, Namespace: namespace, JobID: jobId, TaskGroup: group, Reason: reason };
}

function moveShape(move: Omit<RebalanceMove, 'targetNodeId'> & { targetNodeId: string | null }): Wire {
  return { ...remainingShape(move), NodeID: move.nodeId, TargetNodeID: move.targetNodeId };
}

export function previewShape({ safe, moves, stops }: DrainPreview): Wire {
  return {
    Safe: safe,
    Moves: moves.map((move) => ({ ...moveShape(move), Outage: move.outage })),
    Stops: stops.map(remainingShape),
  };
}

function remainingOn(state: State, node: Node | undefined): Wire[] {
  return node?.drain ? drainProgress(state, node, Date.now()).map(remainingShape) : [];
}

export function progressShape(state: State, node: Node): Wire {
  return { Status: node.drain ? 'draining' : (node.lastDrain?.status ?? 'none'), Remaining: remainingOn(state, node) };
}

export function operationShape(state: State, operation: DrainOperation): Wire {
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
      Remaining: status === 'draining' ? remainingOn(state, state.nodes.get(nodeId)) : [],
    })),
    ...indexesOf(operation),
  };
}

export function rebalanceShape(state: State, rebalance: Rebalance): Wire {
  const remaining = rebalance.status === 'running' ? rebalanceProgress(state, rebalance, Date.now()) : [];
  return {
    ID: rebalance.id,
    NodePool: rebalance.pool,
    Status: rebalance.status,
    Moves: rebalance.moves.map(moveShape),
    Remaining: remaining.map(remainingShape),
    ...indexesOf(rebalance),
  };
}
