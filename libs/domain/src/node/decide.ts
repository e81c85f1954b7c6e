import { acceptReports } from '../allocation/decide.js';
import { operationOf } from '../drain/evolve.js';
import { jobKey } from '../job/model.js';
import { sameJson } from '../jobspec/compare.js';
import { refusePoolName } from '../pool/decide.js';
import { ALL_POOL } from '../pool/model.js';
import { evaluate } from '../reconcile/job.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import type { NodeCommand } from './commands.js';
import type { Node, NodeProfile } from './model.js';
import { unendedOn } from './silence.js';

export const NODE_NOT_FOUND = refuse('not-found', 'node not found');

function refuseProfile({ pool, dynamicPorts }: NodeProfile): Refusal | null {
  if (pool === ALL_POOL) return refuse('invalid', `node pool "${ALL_POOL}" holds every node; none can join it by name`);
  if (dynamicPorts.min > dynamicPorts.max) return refuse('invalid', 'the range of dynamic ports is empty');
  return refusePoolName(pool);
}

function hasProfile(node: Node, profile: NodeProfile): boolean {
  return Object.entries(profile).every(([field, value]) => sameJson(Reflect.get(node, field), value));
}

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
  RegisterNode(draft, { nodeId, secretHash, profile, reports }): Result {
    const { state } = draft;
    const known = state.nodes.get(nodeId);
    if (known && known.secretHash !== secretHash) {
      return refuse('forbidden', `node secret does not match: the id ${nodeId} belongs to node "${known.name}"`);
    }
    const refusal = refuseProfile(profile);
    if (refusal) return refusal;
    if (!known || !hasProfile(known, profile)) {
      draft.emit({ type: 'NodeRegistered', nodeId, secretHash, profile, createdPool: !state.pools.get(profile.pool) });
    }
    for (const { id, status } of unendedOn(state, nodeId)) {
      if (status === 'unknown') draft.emit({ type: 'AllocationReconnected', allocId: id });
    }
    acceptReports(draft, nodeId, reports);
    if (known?.status !== 'ready') draft.emit({ type: 'NodeStatusChanged', nodeId, status: 'ready' });
    return DONE;
  },

  SetEligibility(draft, { nodeId, eligible }): Result {
    const node = draft.state.nodes.get(nodeId);
    if (!node) return NODE_NOT_FOUND;
    if (eligible && node.drain) {
      return refuse('invalid', "can not set node's scheduling eligibility to eligible while it is draining");
    }
    const operation = eligible ? operationOf(draft.state, nodeId) : undefined;
    if (operation) {
      return refuse('invalid', `the node is waiting its turn in drain ${operation.id}. Cancel the node's drain first.`);
    }
    if (node.eligible !== eligible) draft.emit({ type: 'EligibilitySet', nodeId, eligible });
    return DONE;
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
