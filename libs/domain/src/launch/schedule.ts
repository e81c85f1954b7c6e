import { keyOfSpec } from '../job/admit.js';
import { childrenOf, currentVersion } from '../job/lookup.js';
import type { Job } from '../job/model.js';
import { jobStatus } from '../job/summary.js';
import { runsOnSchedule } from '../jobspec/index.js';
import type { Draft } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import { launch, scheduledChild } from './children.js';
import { nextLaunchMs } from './cron.js';

/** When the job's schedule next falls due, if it has one. That may be in the past. */
export function launchDueAtMs(state: State, job: Job): number | null {
  const { spec } = currentVersion(state, job).job;
  if (!spec.Periodic || spec.Stop || !runsOnSchedule(spec) || job.launchedThroughMs === null) return null;
  return nextLaunchMs(spec.Periodic, job.launchedThroughMs);
}

function overlapOf(state: State, job: Job): string | undefined {
  const unfinished = childrenOf(state, job).filter((child) => jobStatus(state, child) !== 'dead');
  const [oldest] = unfinished.map(({ jobId: id, createIndex }) => ({ id, createIndex })).sort(oldestFirst);
  return oldest && `prohibit_overlap is set, and ${oldest.id} has not finished`;
}

/** Launches a child if one is due, and returns its key. Launches that an outage missed count as one. */
export function launchIfDue(draft: Draft, job: Job): string | null {
  const { state } = draft;
  const dueAtMs = launchDueAtMs(state, job);
  if (dueAtMs === null || dueAtMs > draft.nowMs) return null;
  const { spec } = currentVersion(state, job).job;
  const child = scheduledChild(state, spec, dueAtMs);
  const overlap = spec.Periodic?.ProhibitOverlap ? overlapOf(state, job) : undefined;
  const reason = overlap ?? launch(draft, child, 'schedule')?.message;
  if (reason === undefined) return keyOfSpec(child);
  draft.emit({ type: 'LaunchSkipped', namespace: job.namespace, jobId: job.jobId, reason });
  return null;
}
