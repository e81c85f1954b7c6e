import type { Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import { groupOf, needsReplacement, type GroupSpec } from '../jobspec/index.js';
import type { Group } from './group.js';
import { nextRetry, type Retry } from './reschedule.js';
import { lastIn, type Slot } from './slots.js';

/** What a slot with no copy to keep is owed. */
export interface Vacancy {
  readonly version: number;
  readonly previous: Allocation | undefined;
  /** Set when the previous copy failed, and the reschedule policy says when to try again. */
  readonly retry: Retry | null;
}

export function specOf({ state }: Group, alloc: Allocation): GroupSpec | undefined {
  return groupOf(versionOf(state, alloc).job.spec, alloc.group);
}

/** With `replace = false`, no second copy starts while the first may still be running out of reach. */
export function mayStillRun(group: Group, alloc: Allocation): boolean {
  return alloc.status === 'unknown' && group.spec.Disconnect?.Replace === false;
}

function isFinishedWork(group: Group, alloc: Allocation): boolean {
  if (group.job.Type !== 'batch' || alloc.stop || alloc.status !== 'complete') return false;
  return !needsReplacement(versionOf(group.state, alloc).job.spec, group.job, alloc.group);
}

export interface VacancyOptions {
  /** It is to be a canary, and so of the current version. */
  readonly canary?: boolean;
  /** An operator asked for failed work to be tried again at this time, whatever the policy says. */
  readonly forceAtMs?: number;
}

/** Null if the slot stays empty until someone acts: its work is done, or has failed for good. */
export function vacancyOf(group: Group, slot: Slot, { canary, forceAtMs }: VacancyOptions = {}): Vacancy | null {
  const last = lastIn(slot);
  const previous = last?.stop?.reason === 'not-needed' ? undefined : last;
  const heldBack = group.phase !== 'advancing' && !canary;
  // A system job's slot that has lost the canary's part goes back to what the others run.
  const ownVersion = previous?.canary && previous.stop ? undefined : previous?.jobVersion;
  const version = heldBack ? (ownVersion ?? group.goal?.baseVersion ?? group.version) : group.version;
  const atOnce = { version, previous, retry: null };
  if (!previous) return atOnce;
  if (isFinishedWork(group, previous)) return null;

  const interrupted = previous.stop?.reason === 'interrupted';
  const failed = previous.status === 'failed' && previous.stop === null;
  // A new version may be the cure, so it does not wait for the old one's retries.
  if (!(failed || interrupted) || previous.jobVersion !== version) return atOnce;
  if (forceAtMs !== undefined) return { ...atOnce, retry: { atMs: forceAtMs, delayMs: 0 } };
  // Batch work that a drain cut short may not be safe to repeat.
  const retry = interrupted ? null : nextRetry(specOf(group, previous)?.ReschedulePolicy ?? null, previous);
  return retry && { ...atOnce, retry };
}
