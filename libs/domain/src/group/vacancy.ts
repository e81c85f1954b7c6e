import { isLive, type Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import { groupOf, needsReplacement, nsToMs, runsToCompletion, type GroupSpec } from '../jobspec/index.js';
import { allocationsOf, type Group } from './group.js';
import { nextRetry, type Retry } from './reschedule.js';
import { lastIn, type Slot } from './slots.js';

/** What a slot with no copy to keep is owed. */
export interface Vacancy {
  readonly version: number;
  readonly previous: Allocation | undefined;
  /** Set when the previous copy failed, and the reschedule policy says when to try again. */
  readonly retry: Retry | null;
  /** When it may be filled. */
  readonly dueAtMs: number;
}

export function specOf({ state }: Group, alloc: Allocation): GroupSpec | undefined {
  return groupOf(versionOf(state, alloc).job.spec, alloc.group);
}

/** With `replace = false`, no second copy starts while the first may still be running out of reach. */
export function mayStillRun(group: Group, alloc: Allocation): boolean {
  return alloc.status === 'unknown' && group.spec.Disconnect?.Replace === false;
}

/** It failed by itself, or a drain cut it short, and nothing has been decided about that yet. */
export function hasFailed({ status, stop }: Allocation): boolean {
  return stop ? stop.reason === 'interrupted' : status === 'failed';
}

function isFinishedWork(group: Group, alloc: Allocation): boolean {
  if (!runsToCompletion(group.job.Type) || alloc.stop || alloc.status !== 'complete') return false;
  return !needsReplacement(versionOf(group.state, alloc).job.spec, group.job, alloc.group);
}

/** With `stop_on_client_after`, a lost copy's node stops it unasked, and its replacement waits for that. */
function selfStopsAtMs(group: Group, alloc: Allocation): number {
  const stopAfter = alloc.status === 'lost' ? specOf(group, alloc)?.Disconnect?.StopOnClientAfter : null;
  if (!stopAfter || group.state.nodes.get(alloc.nodeId)?.status !== 'down') return 0;
  return (alloc.endedAtMs ?? 0) + nsToMs(stopAfter);
}

/** While a deployment is held back, a slot keeps the version that it had, if the group still runs that. */
function heldBackVersion(group: Group, previous: Allocation | undefined): number {
  const base = group.goal?.baseVersion ?? null;
  // A system job's slot that has lost the canary's part goes back to what the others run.
  if (!previous || (previous.canary && previous.stop)) return base ?? group.version;
  const own = previous.jobVersion;
  if (base === null || own >= base) return own;
  return allocationsOf(group).some((alloc) => isLive(alloc) && alloc.jobVersion === own) ? own : base;
}

/** Null if the slot stays empty until someone acts: its work is done, or has failed for good. */
export function vacancyOf(group: Group, slot: Slot, canary = false): Vacancy | null {
  const last = lastIn(slot);
  const previous = last?.stop?.reason === 'not-needed' ? undefined : last;
  const version = group.phase === 'advancing' || canary ? group.version : heldBackVersion(group, previous);
  const atOnce = { version, previous, retry: null, dueAtMs: previous ? selfStopsAtMs(group, previous) : 0 };
  if (!previous) return atOnce;
  if (isFinishedWork(group, previous)) return null;

  // A new version may be the cure, so it does not wait for the old one's retries.
  if (!hasFailed(previous) || previous.jobVersion !== version) return atOnce;
  // Batch work that a drain cut short may not be safe to repeat.
  const retry = previous.stop ? null : nextRetry(specOf(group, previous)?.ReschedulePolicy ?? null, previous);
  return retry && { ...atOnce, retry, dueAtMs: retry.atMs };
}
