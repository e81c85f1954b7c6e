import type { Allocation } from '../allocation/model.js';
import type { State } from '../state/state.js';
import { groupKey, identityOf, jobKey, versionKey, type Job, type JobIdentity, type JobVersion } from './model.js';

/** The job that a record belongs to, unless that was purged. A later job of the same name is another job. */
export function jobOf(state: State, record: JobIdentity): Job | undefined {
  const job = state.jobs.get(jobKey(record));
  return job?.createIndex === record.jobCreateIndex ? job : undefined;
}

/** A version is kept for as long as anything refers to it. */
export function versionOf(state: State, record: JobIdentity & { readonly jobVersion: number }): JobVersion {
  const key = versionKey(record, record.jobVersion);
  const version = state.jobVersions.get(key);
  if (!version) throw new Error(`Job version ${key} is missing from the state`);
  return version;
}

export function currentVersion(state: State, job: Job): JobVersion {
  const { namespace, jobId, createIndex: jobCreateIndex, version: jobVersion } = job;
  return versionOf(state, { namespace, jobId, jobCreateIndex, jobVersion });
}

/** Newest first. */
export function versionsOf(state: State, job: Job): JobVersion[] {
  return state.versionsByJob
    .get(jobKey(job))
    .filter((version) => version.jobCreateIndex === job.createIndex)
    .sort((a, b) => b.version - a.version);
}

/** Zero for a job that was purged. */
export function priorityOf(state: State, key: string): number {
  const job = state.jobs.get(key);
  return job ? currentVersion(state, job).job.spec.Priority : 0;
}

/** The allocations under a job's name that are not in one of these groups of it. Usually a count shows that there are none. */
export function straysOf(state: State, job: Job, groups: ReadonlySet<string>): Allocation[] {
  const [key, identity] = [jobKey(job), identityOf(job)];
  let strays = state.allocationsByJob.count(key);
  for (const group of groups) strays -= state.allocationsByGroup.count(groupKey(identity, group));
  if (strays === 0) return [];
  return state.allocationsByJob
    .view(key)
    .filter((alloc) => alloc.jobCreateIndex !== job.createIndex || !groups.has(alloc.group));
}

/** The jobs that a periodic or parameterized job has launched. */
export function childrenOf(state: State, job: Job): Job[] {
  return state.jobsByParent.get(jobKey(job)).filter(({ parent }) => parent?.createIndex === job.createIndex);
}
