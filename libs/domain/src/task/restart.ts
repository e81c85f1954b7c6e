import { formatDuration } from '../jobspec/duration.js';
import { nsToMs, type RestartSpec } from '../jobspec/index.js';

/** Spreads the restarts of copies that failed together. */
const MAX_JITTER = 0.25;

/** The restarts that a task has used in the policy's current interval. */
export interface Attempts {
  readonly intervalStartMs: number;
  readonly used: number;
}

export type RestartDecision =
  | { readonly action: 'complete' }
  | { readonly action: 'fail'; readonly message: string }
  | { readonly action: 'restart'; readonly message: string; readonly delayMs: number; readonly attempts: Attempts };

interface Ending {
  /** It was meant to end, and exited with 0. */
  readonly completed: boolean;
  readonly nowMs: number;
  /** From 0 up to 1. */
  readonly random: number;
}

function restartIn(delayMs: number, attempts: Attempts): RestartDecision {
  return { action: 'restart', message: `Task restarting in ${formatDuration(delayMs * 1e6)}`, delayMs, attempts };
}

/** What becomes of a task that ended without being asked to. */
export function decideRestart(policy: RestartSpec, attempts: Attempts, ending: Ending): RestartDecision {
  const { completed, nowMs, random } = ending;
  if (completed) return { action: 'complete' };

  const intervalMs = nsToMs(policy.Interval);
  const current = nowMs < attempts.intervalStartMs + intervalMs ? attempts : { intervalStartMs: nowMs, used: 0 };
  const delayMs = Math.round(nsToMs(policy.Delay) * (1 + MAX_JITTER * random));
  if (current.used < policy.Attempts) return restartIn(delayMs, { ...current, used: current.used + 1 });

  if (policy.Mode === 'delay') {
    const nextIntervalMs = Math.max(current.intervalStartMs + intervalMs, nowMs + delayMs);
    return restartIn(nextIntervalMs - nowMs, { intervalStartMs: nextIntervalMs, used: 0 });
  }
  const exceeded = `Exceeded allowed attempts ${policy.Attempts} in interval ${formatDuration(policy.Interval)}`;
  const message = policy.Attempts === 0 ? 'Policy allows no restarts' : `${exceeded} and mode is "fail"`;
  return { action: 'fail', message };
}
