import { jobKey } from '../job/model.js';
import { evaluate } from '../reconcile/job.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Answer, type Result } from '../state/result.js';
import type { DeploymentCommand } from './commands.js';
import { failDeployment } from './end.js';
import { awaitsPromotion, isActive, type Deployment } from './model.js';
import { promote, unreadyCanaries } from './promote.js';

function whileActive(draft: Draft, id: string, verb: string, act: (deployment: Deployment) => Result): Result {
  const deployment = draft.state.deployments.get(id);
  if (!deployment) return refuse('not-found', 'deployment not found');
  if (isActive(deployment)) return act(deployment);
  return refuse('conflict', `can't ${verb} terminal deployment: it is ${deployment.status}`);
}

function evaluated(draft: Draft, deployment: Deployment, revertedJobVersion?: number): Answer {
  const { evalId } = evaluate(draft, jobKey(deployment), { trigger: 'deployment-watcher', requested: true });
  return { ok: true, evalId, revertedJobVersion };
}

export const deploymentDeciders: Deciders<DeploymentCommand> = {
  PromoteDeployment: (draft, { deploymentId, groups }) =>
    whileActive(draft, deploymentId, 'promote', (deployment) => {
      const unknown = groups?.find((name) => !deployment.groups.some(({ group }) => group === name));
      if (unknown !== undefined) return refuse('invalid', `the deployment has no task group "${unknown}"`);
      const goals = deployment.groups.filter((goal) => awaitsPromotion(goal) && (groups?.includes(goal.group) ?? true));
      if (goals.length === 0) return refuse('invalid', 'no canaries to promote');
      const unready = goals.flatMap((goal) => unreadyCanaries(draft.state, deployment, goal) ?? []);
      if (unready.length > 0) return refuse('invalid', unready.join('; '));
      promote(draft, deployment, goals);
      return evaluated(draft, deployment);
    }),

  FailDeployment: (draft, { deploymentId }) =>
    whileActive(draft, deploymentId, 'fail', (deployment) => {
      const revert = deployment.groups.some(({ autoRevert }) => autoRevert);
      return evaluated(draft, deployment, failDeployment(draft, deployment, 'operator', revert));
    }),

  PauseDeployment: (draft, { deploymentId, paused }) =>
    whileActive(draft, deploymentId, paused ? 'pause' : 'resume', (deployment) => {
      if (paused !== (deployment.status === 'paused')) draft.emit({ type: 'DeploymentPaused', deploymentId, paused });
      return paused ? DONE : evaluated(draft, deployment);
    }),

  JudgeAllocations: (draft, { deploymentId, healthyIds, unhealthyIds }) =>
    whileActive(draft, deploymentId, 'set health of allocations in', (deployment) => {
      const ids = [...new Set([...healthyIds, ...unhealthyIds])];
      if (ids.length === 0) return refuse('invalid', 'name at least one healthy or unhealthy allocation');
      const unhealthyGroups = new Set<string>();
      for (const allocId of ids) {
        const alloc = draft.state.allocations.get(allocId);
        if (alloc?.deploymentId !== deploymentId) {
          return refuse('invalid', `allocation ${JSON.stringify(allocId)} is not part of the deployment`);
        }
        const healthy = !unhealthyIds.includes(allocId);
        if (!healthy) unhealthyGroups.add(alloc.group);
        if (alloc.health?.healthy !== healthy) draft.emit({ type: 'AllocationJudged', allocId, healthy });
      }
      if (unhealthyGroups.size === 0) return evaluated(draft, deployment);
      // An operator's "unhealthy" is final, so there is no deadline to wait for.
      const revert = deployment.groups.some(({ group, autoRevert }) => autoRevert && unhealthyGroups.has(group));
      return evaluated(draft, deployment, failDeployment(draft, deployment, 'unhealthy', revert));
    }),
};
