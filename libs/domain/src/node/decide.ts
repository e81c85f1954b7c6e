import { operationOf } from '../drain/evolve.js';
import { drainForShutdown, returnFromShutdown } from '../drain/shutdown.js';
import { refuseIfDecommissioning } from '../fleet/join.js';
import { jobKey } from '../job/model.js';
import { evaluate } from '../reconcile/job.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { NodeCommand } from './commands.js';
import { setNodeMeta } from './meta.js';
import { drainedItself } from './model.js';
import { registerNode } from './register.js';
import { unendedOn } from './silence.js';

export const NODE_NOT_FOUND = refuse('not-found', 'node not found');

function evaluateJobs(draft: Draft, nodeId: string, keys: readonly string[]): string[] {
  // What does not fit in this commit is found by the writer's own passes.
  return [...new Set(keys)]
    .sort()
    .flatMap((key) =>
      draft.full || !draft.state.jobs.get(key)
        ? []
        : evaluate(draft, key, { trigger: 'node-update', nodeId, requested: true }).evalId,
    );
}

export const nodeDeciders: Deciders<NodeCommand> = {
  RegisterNode: registerNode,
  SetNodeMeta: setNodeMeta,

  SetEligibility(draft, { nodeId, eligible }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (!node) return NODE_NOT_FOUND;
    const leaving = eligible ? refuseIfDecommissioning(draft.state, node) : null;
    if (leaving) return leaving;
    if (eligible && node.drain) {
      return refuse('invalid', "can not set node's scheduling eligibility to eligible while it is draining");
    }
    const operation = eligible ? operationOf(draft.state, nodeId) : undefined;
    if (operation) {
      return refuse('invalid', `the node is waiting its turn in drain ${operation.id}. Cancel the node's drain first.`);
    }
    if (node.eligible !== eligible || drainedItself(node)) draft.emit({ type: 'EligibilitySet', nodeId, eligible });
    return DONE;
  },

  DrainForShutdown(draft, { nodeId, spec }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (node) drainForShutdown(draft, node, spec);
    return node ? DONE : NODE_NOT_FOUND;
  },

  ReturnFromShutdown(draft, { nodeId }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (node) returnFromShutdown(draft, node);
    return node ? DONE : NODE_NOT_FOUND;
  },

  EvaluateNode(draft, { nodeId }): Result {
    const { state } = draft;
    if (!state.nodes.get(nodeId)) return NODE_NOT_FOUND;
    const keys = [...unendedOn(state, nodeId).map(jobKey), ...state.systemVersionsByJob.names()];
    return { ok: true, evalIds: evaluateJobs(draft, nodeId, keys) };
  },

  PurgeNode(draft, { nodeId }): Result {
    if (!draft.state.nodes.get(nodeId)) return NODE_NOT_FOUND;
    const allocs = unendedOn(draft.state, nodeId);
    for (const { id } of allocs) draft.emit({ type: 'AllocationLost', allocId: id });
    draft.emit({ type: 'NodePurged', nodeId });
    return { ok: true, evalIds: evaluateJobs(draft, nodeId, allocs.map(jobKey)) };
  },
};
