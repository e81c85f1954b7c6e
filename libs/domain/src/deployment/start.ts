import type { Allocation } from '../allocation/model.js';
import { groupsOf, type Group } from '../group/group.js';
import { outdatedIn } from '../group/in-place.js';
import { slotsOf } from '../group/slots.js';
import { currentVersion } from '../job/lookup.js';
import { identityOf, type Job } from '../job/model.js';
import { nsToMs, type UpdateSpec } from '../jobspec/index.js';
import type { Draft } from '../state/draft.js';
import type { GroupGoal } from './model.js';

function canariesFor(group: Group, update: UpdateSpec, toReplace: number): number {
  if (toReplace === 0) return 0;
  if (group.job.Type !== 'system') return update.Canary;
  return Math.min(Math.ceil((toReplace * update.Canary) / 100), update.MaxParallel);
}

/** The newest version that has shown itself healthy, or failing that the newest. */
function baseVersionOf(copies: readonly Allocation[]): number | null {
  const [best] = copies.toSorted((a, b) => Number(b.proven) - Number(a.proven) || b.jobVersion - a.jobVersion);
  return best?.jobVersion ?? null;
}

function goalOf(group: Group): GroupGoal[] {
  const update = group.spec.Update;
  if (!update?.MaxParallel) return [];
  const slots = slotsOf(group);
  const desiredTotal = slots.filter(({ wanted }) => wanted).length;
  if (desiredTotal === 0) return [];
  const { toReplace } = outdatedIn(group, slots);
  return [
    {
      group: group.spec.Name,
      desiredTotal,
      desiredCanaries: canariesFor(group, update, toReplace.length),
      judgedByHand: update.HealthCheck === 'manual',
      autoPromote: update.AutoPromote,
      autoRevert: update.AutoRevert,
      progressDeadlineMs: nsToMs(update.ProgressDeadline),
      baseVersion: baseVersionOf(toReplace),
    },
  ];
}

/** Every version of a service or system job gets a deployment, the first too, unless it has nothing to run. */
export function startDeployment(draft: Draft, job: Job): void {
  const goals = groupsOf(draft.state, job).flatMap(goalOf);
  if (goals.length === 0) return;
  const version = currentVersion(draft.state, job);
  draft.emit({
    type: 'DeploymentStarted',
    deploymentId: draft.newId(),
    ...identityOf(job),
    jobVersion: job.version,
    jobModifyIndex: version.createIndex,
    priority: version.job.spec.Priority,
    goals,
  });
}
