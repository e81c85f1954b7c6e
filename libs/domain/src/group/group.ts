import type { Allocation } from '../allocation/model.js';
import { awaitsPromotion, isActive, type Deployment, type DeploymentGroup } from '../deployment/model.js';
import { currentVersion, jobOf } from '../job/lookup.js';
import { groupKey, identityOf, type Job, type JobIdentity } from '../job/model.js';
import { groupOf, isLauncher, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import type { State } from '../state/state.js';

/** Whether copies may go to the current version now, or why they are held back at their own. */
export type Phase = 'advancing' | 'canary' | 'paused' | 'failed';

/** One task group as its job wants it now. */
export interface Group {
  readonly state: State;
  readonly identity: JobIdentity;
  readonly version: number;
  readonly job: JobSpec;
  readonly spec: GroupSpec;
  /** The active deployment, if this group is part of it. */
  readonly deploymentId: string | null;
  /** Its part in the current version's deployment, active or not. */
  readonly goal: DeploymentGroup | undefined;
  readonly phase: Phase;
}

/** The deployment of the job's current version, if it has one. */
export function currentDeployment(state: State, job: Job): Deployment | undefined {
  const deployment = state.deployments.get(job.deploymentId);
  return deployment?.jobVersion === job.version ? deployment : undefined;
}

function phaseOf(deployment: Deployment | undefined, goal: DeploymentGroup | undefined): Phase {
  if (!deployment || !goal) return 'advancing';
  if (deployment.status === 'paused' || deployment.status === 'failed') return deployment.status;
  return awaitsPromotion(goal) ? 'canary' : 'advancing';
}

function describe(state: State, job: Job, jobSpec: JobSpec, spec: GroupSpec): Group {
  const deployment = currentDeployment(state, job);
  const goal = deployment?.groups.find(({ group }) => group === spec.Name);
  return {
    state,
    identity: identityOf(job),
    version: job.version,
    job: jobSpec,
    spec,
    deploymentId: goal && deployment && isActive(deployment) ? deployment.id : null,
    goal,
    phase: phaseOf(deployment, goal),
  };
}

/** None for a stopped job, or one that only launches others. */
export function groupsOf(state: State, job: Job): Group[] {
  const { spec } = currentVersion(state, job).job;
  return spec.Stop || isLauncher(spec) ? [] : spec.TaskGroups.map((group) => describe(state, job, spec, group));
}

/** Undefined if the job is stopped or purged, or no longer has the group. */
export function groupFor(state: State, member: JobIdentity & { readonly group: string }): Group | undefined {
  const job = jobOf(state, member);
  if (!job) return undefined;
  const { spec } = currentVersion(state, job).job;
  const group = spec.Stop ? undefined : groupOf(spec, member.group);
  return group && describe(state, job, spec, group);
}

export function allocationsOf({ state, identity, spec }: Group): readonly Allocation[] {
  return state.allocationsByGroup.view(groupKey(identity, spec.Name));
}

export function isOutdated(group: Group, alloc: Allocation): boolean {
  return alloc.jobVersion !== group.version;
}
