// What a run of results makes of a check, and when that restarts a task.
import type { ResolvedCheck } from './services.js';

type Finding = 'success' | 'warning' | 'failure';

export interface CheckProgress {
  readonly status: Finding | 'pending';
  /** How many of the latest findings in a row were failures or, if positive, were not. */
  readonly streak: number;
  /** Since when it has counted towards `check_restart` without a break. */
  readonly unhealthySinceMs: number | null;
}

export const UNCHECKED: CheckProgress = { status: 'pending', streak: 0, unhealthySinceMs: null };

type Rules = Pick<ResolvedCheck, 'successesToPass' | 'failuresToFail' | 'restart' | 'intervalMs'>;

export function afterFinding(rules: Rules, before: CheckProgress, finding: Finding, nowMs: number): CheckProgress {
  const failed = finding === 'failure';
  const streak = failed ? Math.min(before.streak, 0) - 1 : Math.max(before.streak, 0) + 1;
  const status = Math.abs(streak) >= (failed ? rules.failuresToFail : rules.successesToPass) ? finding : before.status;
  const isUnhealthy = status === 'failure' || (status === 'warning' && !rules.restart?.ignoreWarnings);
  return { status, streak, unhealthySinceMs: isUnhealthy ? (before.unhealthySinceMs ?? nowMs) : null };
}

/** The limit counts intervals, and not tries, since a failing check is tried more often. */
export function callsForRestart(
  { restart, intervalMs }: Rules,
  progress: CheckProgress,
  times: { startedAtMs: number; nowMs: number },
): boolean {
  if (!restart || progress.unhealthySinceMs === null) return false;
  const countedFromMs = Math.max(progress.unhealthySinceMs, times.startedAtMs + restart.graceMs);
  return times.nowMs >= countedFromMs + (restart.limit - 1) * intervalMs;
}
