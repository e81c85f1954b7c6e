import { identityOf, jobKey } from '../job/model.js';
import type { LaunchEvent } from '../launch/model.js';
import { ofRow, type Tellers } from './fact.js';
import { jobFact } from './jobs.js';
import { rowSubject, wishSubject } from './subjects.js';
import { saying } from './words.js';

const HOW = { schedule: 'launched on schedule', force: 'launched by request', dispatch: 'dispatched' } as const;

export const launchTellers: Tellers<LaunchEvent> = {
  JobLaunched: ofRow('jobs', jobKey, (job, { namespace, childId, cause }, { commit }) => {
    const child = { namespace, jobId: childId, jobCreateIndex: commit.index };
    const { summary, about } = jobFact(job, `was ${HOW[cause]}, as ${childId}`);
    return {
      summary,
      about: [...about, rowSubject('jobs', jobKey(child))],
      decides: [wishSubject(child)],
      because: cause === 'schedule' ? [wishSubject(identityOf(job))] : [],
    };
  }),
  LaunchSkipped: (event) => jobFact(event, `skipped a launch${saying(event.reason)}`),
};
