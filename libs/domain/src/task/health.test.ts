import { expect, test } from '@jest/globals';
import { judgeHealth, nextJudgementMs, type HealthProgress } from './health.js';

const WATCH = { round: 0, check: 'checks', minHealthyMs: 10, deadlineMs: 100 } as const;

/** Each step is a time and what the copy is doing then. */
function after(...steps: [number, 'up' | 'down' | 'failed'][]): HealthProgress | null {
  return steps.reduce<HealthProgress | null>(
    (progress, [nowMs, doing]) =>
      judgeHealth(WATCH, progress, { serving: doing === 'up', failed: doing === 'failed', nowMs }),
    null,
  );
}

test('a copy is healthy once it has served for the minimum time without a break', () => {
  expect(after([0, 'up'], [9, 'up'])?.healthy).toBeNull();
  expect(after([0, 'up'], [10, 'up'])?.healthy).toBe(true);
  expect(after([0, 'up'], [5, 'down'], [6, 'up'], [15, 'up'])?.healthy).toBeNull();
});

test('it is unhealthy at the deadline, and may recover', () => {
  expect(after([0, 'down'], [100, 'down'])?.healthy).toBe(false);
  expect(after([0, 'down'], [100, 'down'], [200, 'up'], [210, 'up'])?.healthy).toBe(true);
});

test('only a failed task takes back a healthy verdict', () => {
  expect(after([0, 'up'], [10, 'up'], [500, 'down'])?.healthy).toBe(true);
  expect(after([0, 'up'], [10, 'up'], [20, 'failed'])?.healthy).toBe(false);
});

test('a new round starts afresh, and a manual watch gives no verdict', () => {
  const healthy = after([0, 'up'], [10, 'up']);
  const now = { serving: true, failed: false, nowMs: 50 };
  expect(judgeHealth({ ...WATCH, round: 1 }, healthy, now)).toEqual({
    round: 1,
    startedAtMs: 50,
    servingSinceMs: 50,
    healthy: null,
  });
  expect(judgeHealth({ ...WATCH, check: 'manual' }, healthy, now)).toBeNull();
});

test('it says when to look again', () => {
  expect(nextJudgementMs(WATCH, after([0, 'down']))).toBe(100);
  expect(nextJudgementMs(WATCH, after([0, 'down'], [5, 'up']))).toBe(15);
  expect(nextJudgementMs(WATCH, after([0, 'down'], [100, 'down']))).toBe(Infinity);
});
