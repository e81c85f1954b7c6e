import { jobOf, versionOf, versionsOf } from '../job/lookup.js';
import type { JobVersion } from '../job/model.js';
import { sameSpec } from '../jobspec/index.js';
import type { Draft } from '../state/draft.js';
import type { EventOf } from '../state/events.js';
import type { State } from '../state/state.js';
import type { Deployment, DeploymentOutcome } from './model.js';
import { tallyOf } from './status.js';

export function endDeployment(
  draft: Draft,
  deployment: Deployment,
  status: EventOf<'DeploymentEnded'>['status'],
  reason: DeploymentOutcome['reason'],
  revertedTo: number | null = null,
): void {
  const tallies = deployment.groups.map(({ group }) => tallyOf(draft.state, deployment, group));
  draft.emit({
    type: 'DeploymentEnded',
    deploymentId: deployment.id,
    status,
    outcome: { reason, revertedTo, tallies },
  });
}

/** None if the stable version is the very one that failed: reverting again would never end. */
function revertTarget(state: State, deployment: Deployment): JobVersion | undefined {
  const job = jobOf(state, deployment);
  const stable = job && versionsOf(state, job).find((version) => version.stable && !version.job.spec.Stop);
  if (!stable || sameSpec(stable.job.spec, versionOf(state, deployment).job.spec)) return undefined;
  return state.pools.get(stable.job.spec.NodePool) ? stable : undefined;
}

/** Fails it and, if `revert`, registers the last stable version again. Returns that version's number. */
export function failDeployment(
  draft: Draft,
  deployment: Deployment,
  reason: DeploymentOutcome['reason'],
  revert: boolean,
): number | undefined {
  const target = revert ? revertTarget(draft.state, deployment) : undefined;
  endDeployment(draft, deployment, 'failed', reason, target?.version ?? null);
  if (!target) return undefined;
  const { job, submission } = target;
  draft.emit({ type: 'JobVersionAdded', version: deployment.jobVersion + 1, reason: 'auto-revert', job, submission });
  return target.version;
}
