import { sameJson } from '../jobspec/compare.js';
import type { JobSpec } from '../jobspec/index.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt, patched } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import type { JobEvent } from './events.js';
import { currentVersion, jobOf } from './lookup.js';
import { identityOf, jobKey, versionKey, type Job, type JobIdentity, type JobName, type JobVersion } from './model.js';

/** A job shows its latest scaling events, as in Nomad. The log keeps them all. */
const MAX_SCALINGS = 20;

/** Notes that the job's derived status or summary may have changed. */
export function touchJob(state: State, record: JobIdentity, at: Moment): void {
  const job = jobOf(state, record);
  if (!job || job.modifyIndex === at.index) return;
  state.jobs.put(patched(job, { modifyIndex: at.index }));
  touchParent(state, job, at);
}

function parentOf({ namespace, parent }: Job): JobIdentity | null {
  return parent && { namespace, jobId: parent.jobId, jobCreateIndex: parent.createIndex };
}

/** A parent's summary counts its children by their status. */
function touchParent(state: State, child: Job, at: Moment): void {
  const parent = parentOf(child);
  if (parent) touchJob(state, parent, at);
}

export function removeJob(state: State, key: string, at: Moment): void {
  const job = state.jobs.get(key);
  state.jobs.remove(key);
  const identity = job && parentOf(job);
  const parent = identity && jobOf(state, identity);
  if (parent) state.jobs.put({ ...parent, goneChildren: parent.goneChildren + 1, modifyIndex: at.index });
}

/** A schedule owes nothing for the time before it was set, or while its job was stopped. */
function launchedThroughMs(state: State, before: Job | undefined, { Periodic }: JobSpec, at: Moment): number | null {
  const earlier = before && currentVersion(state, before).job.spec;
  if (before && earlier && !earlier.Stop && sameJson(earlier.Periodic, Periodic)) return before.launchedThroughMs;
  return Periodic && at.timeMs;
}

function amendVersion(
  state: State,
  named: JobName & { version: number },
  patch: Partial<JobVersion>,
  at: Moment,
): void {
  const job = state.jobs.get(jobKey(named));
  const version = job && state.jobVersions.get(versionKey(identityOf(job), named.version));
  if (!version) return;
  state.jobVersions.put({ ...version, ...patch, modifyIndex: at.index });
  touchJob(state, version, at);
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
    };
    const schedule = { launchedThroughMs: launchedThroughMs(state, before, document.spec, at) };
    const job: Job = Object.assign({}, kept, name, { version, ...schedule, ...indexesAt(at, before) });
    state.jobs.put(job);
    touchParent(state, job, at);
    const content = { version, job: document, submission, stable: false, tag: null, submitTimeMs: at.timeMs };
    state.jobVersions.put(Object.assign(identityOf(job), content, indexesAt(at)));
  },

  JobScaled(state, event, at): void {
    const job = state.jobs.get(jobKey(event));
    if (!job) return;
    const { group, count, previousCount, message, error, meta } = event;
    const scaling = { group, count, previousCount, message, error, meta, ...at };
    state.jobs.put({ ...job, scalings: [scaling, ...job.scalings].slice(0, MAX_SCALINGS), modifyIndex: at.index });
  },

  JobStabilitySet(state, event, at): void {
    amendVersion(state, event, { stable: event.stable }, at);
  },

  JobVersionTagged(state, event, at): void {
    amendVersion(state, event, { tag: event.tag && { ...event.tag, timeMs: at.timeMs } }, at);
  },

  JobPurged(state, event, at): void {
    removeJob(state, jobKey(event), at);
  },
};
