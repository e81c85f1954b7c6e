import { awaitsVerdict, countsAsHealthy } from '../allocation/model.js';
import { currentDeployment, groupFor, isOutdated, type Group } from '../group/group.js';
import { reachable, slotsOf } from '../group/slots.js';
import { currentVersion } from '../job/lookup.js';
import type { Draft } from '../state/draft.js';
import type { State } from '../state/state.js';
import { endDeployment, failDeployment } from './end.js';
import { awaitsPromotion, isActive, type Deployment, type DeploymentGroup } from './model.js';
import { promote, unreadyCanaries } from './promote.js';
import { startDeployment } from './start.js';
import { membersOf } from './status.js';

export function activeDeployment(state: State, key: string): Deployment | undefined {
  const deployment = state.deployments.get(state.jobs.get(key)?.deploymentId ?? null);
  return deployment && isActive(deployment) ? deployment : undefined;
}

function groupIn(state: State, deployment: Deployment, { group }: DeploymentGroup): Group | undefined {
  const { namespace, jobId, jobCreateIndex } = deployment;
  return groupFor(state, { namespace, jobId, jobCreateIndex, group });
}

/** Every wanted slot holds a copy that this deployment found healthy, and nothing older. */
function isDone(state: State, deployment: Deployment, goal: DeploymentGroup): boolean {
  const group = groupIn(state, deployment, goal);
  if (!group || awaitsPromotion(goal) || goal.desiredTotal === 0) return false;
  return slotsOf(group).every((slot) => {
    const copies = reachable(slot);
    const healthy = copies.some((alloc) => alloc.deploymentId === deployment.id && countsAsHealthy(alloc));
    return !slot.wanted || (healthy && !copies.some((alloc) => isOutdated(group, alloc)));
  });
}

function waitsForOperator(state: State, deployment: Deployment, goal: DeploymentGroup): boolean {
  if (awaitsPromotion(goal) && unreadyCanaries(state, deployment, goal) === null) return true;
  return goal.judgedByHand && membersOf(state, deployment, goal.group).some(awaitsVerdict);
}

/** Null while no deadline runs: the clock counts only time spent waiting for the system. */
function progressDueAt(draft: Draft, deployment: Deployment, goal: DeploymentGroup): number | null {
  const { state } = draft;
  if (deployment.status === 'paused' || goal.progressDeadlineMs === 0) return null;
  if (isDone(state, deployment, goal) || waitsForOperator(state, deployment, goal)) return null;
  return draft.dueAt(goal.progressAtMs + goal.progressDeadlineMs);
}

function followJobVersion(draft: Draft, key: string): void {
  const { state } = draft;
  const job = state.jobs.get(key);
  if (!job || currentDeployment(state, job)) return;
  const superseded = activeDeployment(state, key);
  const reason = currentVersion(state, job).job.spec.Stop ? 'job-stopped' : 'newer-version';
  if (superseded) endDeployment(draft, superseded, 'cancelled', reason);
  startDeployment(draft, job);
}

function followNodes(draft: Draft, deployment: Deployment): void {
  for (const goal of deployment.groups) {
    const group = groupIn(draft.state, deployment, goal);
    if (group?.job.Type !== 'system') return;
    const desiredTotal = slotsOf(group).filter(({ wanted }) => wanted).length;
    if (desiredTotal === goal.desiredTotal) continue;
    const desiredCanaries = Math.min(goal.desiredCanaries, Math.max(desiredTotal, 1));
    draft.emit({
      type: 'DeploymentResized',
      deploymentId: deployment.id,
      group: goal.group,
      desiredTotal,
      desiredCanaries,
    });
  }
}

function promoteIfReady(draft: Draft, deployment: Deployment): void {
  const waiting = deployment.status === 'running' ? deployment.groups.filter(awaitsPromotion) : [];
  const ready = (goal: DeploymentGroup): boolean => goal.autoPromote && !unreadyCanaries(draft.state, deployment, goal);
  if (waiting.length > 0 && waiting.every(ready)) promote(draft, deployment, waiting);
}

function failIfStuck(draft: Draft, deployment: Deployment): void {
  const unhealthy = deployment.groups.filter(
    ({ group, progressDeadlineMs }) =>
      progressDeadlineMs === 0 &&
      membersOf(draft.state, deployment, group).some(({ health }) => health?.healthy === false),
  );
  const overdue = deployment.groups.filter(
    (goal) =>
      goal.progressAtMs + goal.progressDeadlineMs <= draft.nowMs &&
      (progressDueAt(draft, deployment, goal) ?? Infinity) <= draft.nowMs,
  );
  const stuck = [...unhealthy, ...overdue];
  if (stuck.length === 0) return;
  const revert = stuck.some(({ autoRevert }) => autoRevert);
  failDeployment(draft, deployment, unhealthy.length > 0 ? 'unhealthy' : 'progress-deadline', revert);
}

/** Before a pass: cancels, starts, promotes, fails and reverts, so that the groups see where they are heading. */
export function steerDeployment(draft: Draft, key: string): void {
  followJobVersion(draft, key);
  for (const step of [followNodes, promoteIfReady, failIfStuck]) {
    const deployment = activeDeployment(draft.state, key);
    if (deployment) step(draft, deployment);
  }
  // A revert is a new version, and the `nomad` CLI expects its deployment at once.
  followJobVersion(draft, key);
}

/** After a pass: ends a deployment that is done. Otherwise returns its next deadline, if one runs. */
export function concludeDeployment(draft: Draft, key: string): number | null {
  const deployment = activeDeployment(draft.state, key);
  if (!deployment) return null;
  if (deployment.groups.every((goal) => isDone(draft.state, deployment, goal))) {
    const { namespace, jobId, jobVersion: version } = deployment;
    endDeployment(draft, deployment, 'successful', 'healthy');
    draft.emit({ type: 'JobStabilitySet', namespace, jobId, version, stable: true });
    return null;
  }
  const deadlines = deployment.groups.flatMap((goal) => progressDueAt(draft, deployment, goal) ?? []);
  return deadlines.length > 0 ? Math.min(...deadlines) : null;
}
