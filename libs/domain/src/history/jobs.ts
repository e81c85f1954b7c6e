import type { EvaluationEvent } from '../evaluation/model.js';
import { keyOfSpec } from '../job/admit.js';
import type { JobEvent } from '../job/events.js';
import { identityOf, jobKey, type Job, type JobName } from '../job/model.js';
import type { JobSpec } from '../jobspec/index.js';
import { describeFailure } from '../placement/describe.js';
import type { EventOf } from '../state/events.js';
import { ofRow, type Fact, type Tellers } from './fact.js';
import type { Scene } from './scene.js';
import { jobIdPrefix, rowSubject, wishSubject, type Subject } from './subjects.js';
import { counted, saying, theJob } from './words.js';

export function jobFact(job: JobName, what: string): Fact {
  return { summary: `${theJob(job)} ${what}`, about: [rowSubject('jobs', jobKey(job))] };
}

/** A new version: what the job is to be from now on. It also makes its history findable in any namespace. */
export function wish(job: Job, { NodePool }: JobSpec, what: string, because: readonly Subject[] = []): Fact {
  const { summary, about } = jobFact(job, what);
  const elsewhere = [rowSubject('pools', NodePool), jobIdPrefix(job.jobId) + jobKey(job)];
  return { summary, about: [...about, ...elsewhere], decides: [wishSubject(identityOf(job))], because };
}

function versionAdded(job: Job, { version, reason, job: { spec } }: EventOf<'JobVersionAdded'>, scene: Scene): Fact {
  switch (reason) {
    case 'register': {
      const verb = scene.before('jobs', jobKey(job)) ? 'updated to' : 'registered as';
      return wish(job, spec, `was ${verb} version ${version}${spec.Stop ? ', stopped' : ''}`);
    }
    case 'stop':
      return wish(job, spec, `was stopped, as version ${version}`);
    case 'scale':
      return wish(job, spec, `is at version ${version}, with its new count`, [wishSubject(identityOf(job))]);
    case 'launch':
      return wish(job, spec, `was created from ${spec.ParentID}`, [wishSubject(identityOf(job))]);
    case 'revert':
      return wish(job, spec, `was reverted by request, as version ${version}`);
    case 'auto-revert': {
      const failed = scene.eventsOf('DeploymentEnded').find(({ deploymentId }) => {
        const deployment = scene.row('deployments', deploymentId);
        return deployment?.status === 'failed' && jobKey(deployment) === jobKey(job);
      });
      const what = `was reverted automatically to version ${failed?.outcome.revertedTo}, as version ${version}`;
      return wish(job, spec, what, failed && [rowSubject('deployments', failed.deploymentId)]);
    }
  }
}

export const jobTellers: Tellers<JobEvent | EvaluationEvent> = {
  JobVersionAdded: ofRow('jobs', ({ job }) => keyOfSpec(job.spec), versionAdded),

  JobScaled: ofRow('jobs', jobKey, (job, { group, count, previousCount, message, error }) => {
    if (count === null) return jobFact(job, `got a scaling ${error ? 'error' : 'note'} for ${group}${saying(message)}`);
    const fact = jobFact(job, `had group ${group} scaled from ${previousCount} to ${count}${saying(message)}`);
    return count === previousCount ? fact : { ...fact, decides: [wishSubject(identityOf(job))] };
  }),

  JobStabilitySet: (event) => jobFact(event, `version ${event.version} was marked ${event.stable ? '' : 'un'}stable`),

  JobVersionTagged: ({ version, tag, ...job }) =>
    jobFact(job, `version ${version} ${tag ? `was tagged ${tag.name}${saying(tag.description)}` : 'lost its tag'}`),

  JobPurged: ofRow('jobs', jobKey, (job) => ({
    ...jobFact(job, 'was purged'),
    decides: [wishSubject(identityOf(job))],
  })),

  // What any other evaluation did is told by its allocations.
  EvaluationRecorded({ evaluation }, scene) {
    const { id, status, failures, description } = evaluation;
    if (status === 'failed') return jobFact(evaluation, `could not be evaluated${saying(description)}`);
    const wasBlocked = scene.before('evaluations', id)?.status === 'blocked';
    if (wasBlocked) return status === 'complete' ? jobFact(evaluation, 'has found the room that it waited for') : [];
    if (status !== 'blocked') return [];
    const lacks = failures.map(
      (each) => `${counted(each.unplaced, 'allocation')} of ${each.group} (${describeFailure(each)})`,
    );
    const fact = jobFact(evaluation, `is blocked, waiting for room${saying(lacks.join(', '))}`);
    return { ...fact, decides: [rowSubject('evaluations', id)] };
  },
};
