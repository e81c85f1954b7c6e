import { describe, expect, test } from '@jest/globals';
import {
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  evaluateJob,
  HOUR,
  MINUTE,
  ns,
  SECOND,
  service,
  setEligibility,
  stopAllocation,
} from '../testing/index.js';

/** Fails the only copy, and returns how many seconds its replacement took. */
function secondsToReplace(c: Cluster): number {
  const failedAtMs = c.nowMs;
  c.fail(c.copy());
  while (c.live().length === 0 && c.nowMs < failedAtMs + HOUR) c.wait(5 * SECOND);
  return (c.copy().createTimeMs - failedAtMs) / SECOND;
}

const ONE_ATTEMPT = {
  Attempts: 1,
  Interval: ns(HOUR),
  Unlimited: false,
  Delay: ns(5 * SECOND),
  DelayFunction: 'constant',
};

describe('delays', () => {
  test.each([
    ['constant', [5, 5, 5, 5, 5, 5, 5]],
    ['exponential', [5, 10, 20, 30, 30, 30, 30]],
    ['fibonacci', [5, 5, 10, 15, 25, 30, 30]],
  ])('%s, up to max_delay', (DelayFunction, seconds) => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: { DelayFunction, Delay: ns(5 * SECOND), MaxDelay: ns(30 * SECOND) } }));
    expect(seconds.map(() => secondsToReplace(c))).toEqual(seconds);
  });

  test('a copy that outlives max_delay starts from the first delay again', () => {
    const c = new Cluster('a');
    c.deploy(service());
    expect([secondsToReplace(c), secondsToReplace(c)]).toEqual([30, 60]);
    c.converge();
    c.wait(2 * HOUR);
    expect(secondsToReplace(c)).toBe(30);
  });

  test('a job is not dead while its delay runs, and the replacement is on time across a leader change', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service());
    const failed = c.copy();
    c.fail(failed);
    const followup = c.latest(failed).followupEvalId;
    expect(c.state.evaluations.get(followup)).toMatchObject({ status: 'pending', waitUntilMs: c.nowMs + 30 * SECOND });
    c.wait(20 * SECOND);
    c.send(COLLECT_GARBAGE);
    c.changeLeader();
    c.wait(10 * SECOND - 1);
    expect(c.job().status).toBe('pending');
    c.wait(1);
    expect(c.copy()).toMatchObject({
      previousId: failed.id,
      reschedules: [{ allocId: failed.id, delayMs: 30 * SECOND }],
    });
    expect(c.copy().nodeId).not.toBe(failed.nodeId);
    expect(c.state.evaluations.get(followup)?.status).toBe('complete');
  });

  test('a new version does not wait for the delay', () => {
    const c = new Cluster('a');
    c.deploy(service());
    c.fail(c.copy());
    c.run(service({ release: 'fixed' }));
    expect(c.live()).toMatchObject([{ jobVersion: 1, reschedules: [] }]);
  });
});

describe('attempts', () => {
  test('a replacement that had to wait for room still uses up the attempt', () => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: ONE_ATTEMPT }));
    c.send(setEligibility('a', false));
    c.fail(c.copy());
    c.wait(MINUTE);
    expect(c.blocked()?.unplaced).toBe(1);
    c.join('b');
    c.fail(c.copy());
    c.send(COLLECT_GARBAGE);
    c.wait(2 * HOUR);
    expect(c.job()).toMatchObject({ status: 'dead', groups: [{ failed: 2 }] });
  });

  test('attempts come back once the interval has passed', () => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: ONE_ATTEMPT }));
    secondsToReplace(c);
    c.wait(HOUR + SECOND);
    expect(secondsToReplace(c)).toBe(5);
  });

  test('a drain buys no extra attempt', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ reschedule: ONE_ATTEMPT }));
    secondsToReplace(c);
    c.send(drainNode(c.copy().nodeId));
    c.converge();
    c.fail(c.copy());
    c.wait(MINUTE);
    expect(c.job().status).toBe('dead');
  });

  test('stopping a failed allocation buys no extra attempt', () => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: { Attempts: 0, Unlimited: false } }));
    c.fail(c.copy());
    c.submit(stopAllocation(c.newest()));
    c.settle();
    expect(c.live()).toEqual([]);
  });
});

describe('forcing', () => {
  test('a forced reschedule ignores the attempts that were used up', () => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: { Attempts: 0, Unlimited: false } }));
    c.fail(c.copy());
    c.send(evaluateJob());
    expect(c.live()).toEqual([]);
    c.send(evaluateJob({ forceReschedule: true }));
    expect(c.live()).toHaveLength(1);
  });

  test('a forced reschedule does not switch the delay off', () => {
    const c = new Cluster('a');
    c.deploy(service());
    c.fail(c.copy());
    c.send(evaluateJob({ forceReschedule: true }));
    expect(secondsToReplace(c)).toBeGreaterThanOrEqual(30);
  });

  test('a forced reschedule that finds no room is placed when room appears', () => {
    const c = new Cluster('a');
    c.deploy(service({ reschedule: { Attempts: 0, Unlimited: false } }));
    c.fail(c.copy());
    c.send(setEligibility('a', false));
    c.send(evaluateJob({ forceReschedule: true }));
    c.join('b');
    expect(c.nodesOf()).toEqual(['b']);
  });
});
