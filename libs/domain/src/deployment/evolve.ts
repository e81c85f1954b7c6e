import { awaitsVerdict, countsAsHealthy, isLive, type Allocation } from '../allocation/model.js';
import { changedAllocation } from '../allocation/row.js';
import { touchJob } from '../job/evolve.js';
import { jobOf } from '../job/lookup.js';
import { groupKey } from '../job/model.js';
import type { Evolvers } from '../state/evolve.js';
import { patched, stamped, stampsAt } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import type { DeploymentEvent } from './events.js';
import { isActive, type Deployment, type DeploymentGroup } from './model.js';

function update(state: State, id: string, at: Moment, patch: (deployment: Deployment) => Partial<Deployment>): void {
  const deployment = state.deployments.get(id);
  if (!deployment) return;
  state.deployments.put(stamped(patched(deployment, patch(deployment)), at, deployment));
  // Whether a job has work due depends on how far its deployment lets it go.
  touchJob(state, deployment, at);
}

/** Restarts the progress deadline of the named groups. */
function progressed(
  { groups }: Deployment,
  names: readonly string[],
  at: Moment,
  patch?: Partial<DeploymentGroup>,
): DeploymentGroup[] {
  return groups.map((group) =>
    names.includes(group.group) ? patched(group, { ...patch, progressAtMs: at.timeMs }) : group,
  );
}

/** Keeps an active deployment's index and progress in step with one of its allocations. */
export function noteMember(state: State, before: Allocation | undefined, after: Allocation, at: Moment): void {
  const deployment = state.deployments.get(after.deploymentId);
  if (!deployment || !isActive(deployment)) return;
  const member = before?.deploymentId === deployment.id ? before : undefined;
  // Losing a healthy copy restarts the deadline too: the time spent waiting for an operator is not held against it.
  const byHand = deployment.groups.some(({ group, judgedByHand }) => judgedByHand && group === after.group);
  const waitEnded = byHand && member !== undefined && awaitsVerdict(member) && !awaitsVerdict(after);
  const progress = waitEnded || (member !== undefined && countsAsHealthy(member)) !== countsAsHealthy(after);
  if (!progress && member && member.health === after.health) return;
  // A commit often holds hundreds of a deployment's copies, and only the first has anything to add.
  const isNoted = ({ group, progressAtMs }: DeploymentGroup): boolean =>
    group !== after.group || progressAtMs === at.timeMs;
  if (deployment.modifyIndex === at.index && (!progress || deployment.groups.every(isNoted))) return;
  const groups = progressed(deployment, progress ? [after.group] : [], at);
  state.deployments.put(patched(deployment, { groups, ...stampsAt(at, deployment) }));
}

/** No operator can judge the copies of a deployment that has ended, so their nodes start a round of their own. */
function handVerdictsToNodes(state: State, deployment: Deployment, at: Moment): void {
  for (const { group } of deployment.groups.filter(({ judgedByHand }) => judgedByHand)) {
    for (const alloc of state.allocationsByGroup.get(groupKey(deployment, group))) {
      if (alloc.deploymentId !== deployment.id || !isLive(alloc) || alloc.health) continue;
      state.allocations.put(changedAllocation(alloc, { healthRound: alloc.healthRound + 1 }, at));
    }
  }
}

export const deploymentEvolvers: Evolvers<DeploymentEvent> = {
  DeploymentStarted(state, { type: _, deploymentId, goals, ...subject }, at): void {
    const groups = goals.map((goal) => Object.assign({}, goal, { promoted: false, progressAtMs: at.timeMs }));
    const fresh = { id: deploymentId, groups, promotedIds: [], outcome: null, status: 'running' as const };
    state.deployments.put(stamped(Object.assign({}, subject, fresh), at));
    const job = jobOf(state, subject);
    if (job) state.jobs.put(patched(job, { deploymentId, modifyIndex: at.index }));
  },

  DeploymentResized(state, { deploymentId, group, desiredTotal, desiredCanaries }, at): void {
    update(state, deploymentId, at, (deployment) => ({
      groups: progressed(deployment, [group], at, { desiredTotal, desiredCanaries }),
    }));
  },

  DeploymentPromoted(state, { deploymentId, groups, canaryIds }, at): void {
    update(state, deploymentId, at, (deployment) => ({
      groups: progressed(deployment, groups, at, { promoted: true }),
      promotedIds: [...deployment.promotedIds, ...canaryIds],
    }));
    for (const allocId of canaryIds) {
      const alloc = state.allocations.get(allocId);
      if (alloc) state.allocations.put(changedAllocation(alloc, { canary: false }, at));
    }
  },

  DeploymentPaused(state, { deploymentId, paused }, at): void {
    update(state, deploymentId, at, ({ groups }) => ({
      status: paused ? 'paused' : 'running',
      groups: groups.map((group) => ({ ...group, progressAtMs: at.timeMs })),
    }));
  },

  DeploymentEnded(state, { deploymentId, status, outcome }, at): void {
    update(state, deploymentId, at, () => ({ status, outcome }));
    const deployment = state.deployments.get(deploymentId);
    if (deployment) handVerdictsToNodes(state, deployment, at);
  },
};
