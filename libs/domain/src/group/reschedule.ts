import type { Allocation, Reschedule } from '../allocation/model.js';
import { nsToMs, type RescheduleSpec } from '../jobspec/index.js';

/** With unlimited attempts, only the delay function looks back, and it needs two. The CLI shows a few more. */
const MIN_KEPT_RESCHEDULES = 5;

export interface Retry {
  readonly atMs: number;
  readonly delayMs: number;
}

function delayAfter(policy: RescheduleSpec, earlier: readonly Reschedule[], failedAtMs: number): number {
  const [baseMs, maxMs] = [nsToMs(policy.Delay), nsToMs(policy.MaxDelay)];
  const [last, beforeLast] = [earlier.at(-1), earlier.at(-2)];
  // A copy that outlived the longest delay was not part of a crash loop.
  if (policy.DelayFunction === 'constant' || !last || failedAtMs - last.timeMs > maxMs) return baseMs;
  if (policy.DelayFunction === 'exponential') return Math.min(last.delayMs * 2, maxMs);
  const restarted = !beforeLast || beforeLast.delayMs > last.delayMs;
  return restarted ? baseMs : Math.min(last.delayMs + beforeLast.delayMs, maxMs);
}

/** When the policy lets a failed allocation be replaced; null if its attempts are used up. */
export function nextRetry(policy: RescheduleSpec | null, failed: Allocation): Retry | null {
  if (!policy) return null;
  const failedAtMs = failed.endedAtMs ?? failed.modifyTimeMs;
  const recent = failed.reschedules.filter(({ timeMs }) => failedAtMs - timeMs < nsToMs(policy.Interval));
  if (!policy.Unlimited && recent.length >= policy.Attempts) return null;
  const delayMs = delayAfter(policy, failed.reschedules, failedAtMs);
  return { atMs: failedAtMs + delayMs, delayMs };
}

/** The slot's attempts, with this one. */
export function withAttempt(
  policy: RescheduleSpec | null,
  failed: Allocation,
  timeMs: number,
  delayMs: number,
): Reschedule[] {
  const attempt = { allocId: failed.id, nodeId: failed.nodeId, timeMs, delayMs };
  return [...failed.reschedules, attempt].slice(-Math.max(policy?.Attempts ?? 0, MIN_KEPT_RESCHEDULES));
}
