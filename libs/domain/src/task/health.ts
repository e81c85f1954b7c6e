import type { HealthWatch } from '../allocation/assignment.js';

/** How far one round of the health watch has come. */
export interface HealthProgress {
  readonly round: number;
  readonly startedAtMs: number;
  /** Since when the copy has served without a break. */
  readonly servingSinceMs: number | null;
  /** Null until there is a verdict. */
  readonly healthy: boolean | null;
}

interface Observation {
  readonly serving: boolean;
  /** A task has failed for good. */
  readonly failed: boolean;
  readonly nowMs: number;
}

/** Null when the node gives no verdict. A copy that missed its deadline is still watched, and may yet turn healthy. */
export function judgeHealth(
  watch: HealthWatch | null,
  before: HealthProgress | null,
  { serving, failed, nowMs }: Observation,
): HealthProgress | null {
  if (!watch || watch.check === 'manual') return null;
  const { round } = watch;
  const progress =
    before?.round === round ? before : { round, startedAtMs: nowMs, servingSinceMs: null, healthy: null };
  if (failed) return { ...progress, servingSinceMs: null, healthy: false };
  if (progress.healthy) return progress;

  const servingSinceMs = serving ? (progress.servingSinceMs ?? nowMs) : null;
  if (servingSinceMs !== null && nowMs >= servingSinceMs + watch.minHealthyMs) {
    return { ...progress, servingSinceMs, healthy: true };
  }
  const late = nowMs >= progress.startedAtMs + watch.deadlineMs;
  return { ...progress, servingSinceMs, healthy: late ? false : progress.healthy };
}

/** When the passing of time alone would change the verdict; Infinity if never. */
export function nextJudgementMs(watch: HealthWatch | null, progress: HealthProgress | null): number {
  if (!watch || !progress || progress.healthy) return Infinity;
  return Math.min(
    progress.servingSinceMs === null ? Infinity : progress.servingSinceMs + watch.minHealthyMs,
    progress.healthy === null ? progress.startedAtMs + watch.deadlineMs : Infinity,
  );
}
