import type { DeploymentEvent } from '../deployment/events.js';
import type { Deployment, DeploymentOutcome } from '../deployment/model.js';
import { jobKey } from '../job/model.js';
import { ofRow, type Fact, type Teller, type Tellers } from './fact.js';
import { rowSubject, wishSubject } from './subjects.js';
import { counted, shortId } from './words.js';

const OUTCOMES: Readonly<Record<DeploymentOutcome['reason'], string>> = {
  healthy: 'succeeded',
  'progress-deadline': 'failed, because it made no progress by its deadline',
  unhealthy: 'failed, because allocations were unhealthy',
  operator: 'was failed by request',
  'newer-version': 'was cancelled by a newer version of its job',
  'job-stopped': 'was cancelled, because its job was stopped',
};

type Told = Pick<Fact, 'decides' | 'because'> & { readonly what: string };

function ofDeployment<Event extends { readonly deploymentId: string }>(
  tell: (event: Event, deployment: Deployment) => Told,
): Teller<Event> {
  return ofRow(
    'deployments',
    ({ deploymentId }) => deploymentId,
    (deployment, event) => {
      const { what, ...links } = tell(event, deployment);
      const summary = `Deployment ${shortId(deployment.id)} of ${deployment.jobId} version ${deployment.jobVersion} ${what}`;
      return { summary, about: [rowSubject('jobs', jobKey(deployment))], ...links };
    },
  );
}

/** A step that changes what the deployment places and stops. */
function step(deploymentId: string, what: string): Told {
  const self = [rowSubject('deployments', deploymentId)];
  return { what, decides: self, because: self };
}

export const deploymentTellers: Tellers<DeploymentEvent> = {
  DeploymentStarted: ofDeployment(({ deploymentId, goals }, deployment) => ({
    ...step(deploymentId, goals.some((goal) => goal.desiredCanaries > 0) ? 'started, with canaries' : 'started'),
    because: [wishSubject(deployment)],
  })),
  DeploymentResized: ofDeployment(({ group, desiredTotal }) => ({
    what: `now needs ${counted(desiredTotal, 'allocation')} of group ${group}`,
  })),
  DeploymentPromoted: ofDeployment(({ deploymentId, groups }) =>
    step(deploymentId, `had the canaries of ${groups.join(', ')} promoted`),
  ),
  DeploymentPaused: ofDeployment(({ paused }) => ({ what: paused ? 'was paused' : 'was resumed' })),
  DeploymentEnded: ofDeployment(({ deploymentId, status, outcome: { reason, revertedTo } }) => {
    const what = OUTCOMES[reason] + (revertedTo === null ? '' : `; rolling back to version ${revertedTo}`);
    return status === 'failed' ? step(deploymentId, what) : { what };
  }),
};
