import { hasEnded, type Allocation } from '../allocation/model.js';
import type { Deployment } from '../deployment/model.js';
import { currentVersion } from '../job/lookup.js';
import { identityOf, jobKey, versionKey, type Job } from '../job/model.js';
import { isLauncher } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { Rows } from '../state/state.js';
import type { NetChange, Scene } from './scene.js';

/** The tables whose rows history keeps. Variables are not among them. */
export type KeptTable = 'pools' | 'nodes' | 'jobVersions' | 'jobs' | 'evaluations' | 'deployments' | 'allocations';

/** The write that changes a job or a deployment only through what its allocations do. */
function byTheWay(scene: Scene): string {
  if (scene.eventsOf('AllocationReported').length > 0) return 'AllocationUpdated';
  if (scene.eventsOf('AllocationJudged').length > 0) return 'DeploymentAllocHealth';
  return scene.changed('allocations').size > 0 ? 'PlanResult' : 'EvaluationUpdated';
}

function nodeWrite({ before, after }: NetChange<Node>): string {
  if (!after) return 'NodeDeregistration';
  // Only a registration replaces the attributes.
  if (before?.attributes !== after.attributes) return 'NodeRegistration';
  if (before.drain !== after.drain || before.lastDrain !== after.lastDrain) return 'NodeDrain';
  return before.eligible === after.eligible ? 'NodeStreamEvent' : 'NodeEligibility';
}

function jobWrite({ before, after }: NetChange<Job>, scene: Scene): string | null {
  if (!after) return 'JobDeregistered';
  const version = scene.changed('jobVersions').get(versionKey(identityOf(after), after.version));
  if (version && !version.before) return before && version.last.job.spec.Stop ? 'JobDeregistered' : 'JobRegistered';
  if (version) return version.before?.stable === version.last.stable ? 'JobRegistered' : 'DeploymentStatusUpdate';
  if (before?.modifyIndex === after.modifyIndex || isLauncher(currentVersion(scene.state, after).job.spec)) return null;
  // A copy that outlives the commit kept the job's status at `running`, and nothing else in its payload has changed.
  const keptRunning = (alloc: Allocation): boolean =>
    alloc.jobCreateIndex === after.createIndex && alloc.createIndex < scene.commit.index && !hasEnded(alloc);
  return scene.state.allocationsByJob.some(jobKey(after), keptRunning) ? null : byTheWay(scene);
}

function deploymentWrite({ before, after }: NetChange<Deployment>, scene: Scene): string | null {
  if (!after) return null;
  if (!before) return 'PlanResult';
  if (before.promotedIds !== after.promotedIds) return 'DeploymentPromotion';
  return before.status === after.status ? byTheWay(scene) : 'DeploymentStatusUpdate';
}

function allocationWrite({ before, after }: NetChange<Allocation>, scene: Scene): string | null {
  if (!after) return null;
  if (!before) return 'PlanResult';
  if (before.reportSeq !== after.reportSeq) return 'AllocationUpdated';
  const askedToStop = before.stop !== after.stop && after.stop?.reason === 'requested';
  if (askedToStop || before.migration !== after.migration) return 'AllocationUpdateDesiredStatus';
  if (before.canary && !after.canary && before.stop === after.stop) return 'DeploymentPromotion';
  return byTheWay(scene);
}

/** The `Type` of a change's event in Nomad's stream, which names the write and not the object. Null for no event. */
export const WRITE_TYPES: {
  readonly [Name in KeptTable]: (change: NetChange<Rows[Name]>, scene: Scene) => string | null;
} = {
  pools: ({ after }) => (after ? 'NodePoolUpserted' : 'NodePoolDeleted'),
  nodes: nodeWrite,
  jobVersions: () => null,
  jobs: jobWrite,
  // Most are complete in the commit that makes them, and this is the type that says so in Nomad.
  evaluations: ({ after }) => (after ? 'EvaluationUpdated' : null),
  deployments: deploymentWrite,
  allocations: allocationWrite,
};
