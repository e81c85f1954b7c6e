import type { Evolvers } from '../state/evolve.js';
import { indexesAt } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import type { JobEvent } from './events.js';
import { jobOf } from './lookup.js';
import { identityOf, jobKey, versionKey, type Job, type JobIdentity } from './model.js';

/** A job shows its latest scaling events, as in Nomad. The log keeps them all. */
const MAX_SCALINGS = 20;

/** Notes that the job's derived status or summary may have changed. */
export function touchJob(state: State, record: JobIdentity, at: Moment): void {
  const job = jobOf(state, record);
  if (job && job.modifyIndex !== at.index) state.jobs.put({ ...job, modifyIndex: at.index });
}

export const jobEvolvers: Evolvers<JobEvent> = {
  JobVersionAdded(state, { version, job: document, submission }, at): void {
    const name = { namespace: document.spec.Namespace, jobId: document.spec.ID };
    const before = state.jobs.get(jobKey(name));
    const launcher = state.jobs.get(jobKey({ ...name, jobId: document.spec.ParentID }));
    const parent = launcher ? { jobId: launcher.jobId, createIndex: launcher.createIndex } : null;
    const kept = before ?? {
      deploymentId: null,
      scalings: [],
      collected: [],
      parent,
      goneChildren: 0,
      launchedThroughMs: null,
    };
    const job: Job = { ...kept, ...name, version, ...indexesAt(at, before) };
    state.jobs.put(job);
    const content = { version, job: document, submission, stable: false, tag: null, submitTimeMs: at.timeMs };
    state.jobVersions.put({ ...identityOf(job), ...content, ...indexesAt(at) });
  },

  JobScaled(state, event, at): void {
    const job = state.jobs.get(jobKey(event));
    if (!job) return;
    const { group, count, previousCount, message, error, meta } = event;
    const scaling = { group, count, previousCount, message, error, meta, ...at };
    state.jobs.put({ ...job, scalings: [scaling, ...job.scalings].slice(0, MAX_SCALINGS), modifyIndex: at.index });
  },

  JobStabilitySet(state, event, at): void {
    const job = state.jobs.get(jobKey(event));
    const version = job && state.jobVersions.get(versionKey(identityOf(job), event.version));
    if (!version) return;
    state.jobVersions.put({ ...version, stable: event.stable, modifyIndex: at.index });
    touchJob(state, version, at);
  },

  JobPurged(state, event): void {
    state.jobs.remove(jobKey(event));
  },
};
