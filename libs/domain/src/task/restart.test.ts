import { expect, test } from '@jest/globals';
import { decideRestart } from './restart.js';

const POLICY = { Attempts: 2, Interval: 1800e9, Delay: 15e9, Mode: 'fail' } as const;
const ending = { completed: false, nowMs: 60_000, random: 0 } as const;
const used = (count: number) => ({ intervalStartMs: 0, used: count });

test('a task that has done its work is complete, and any other is restarted', () => {
  expect(decideRestart(POLICY, used(0), { ...ending, completed: true })).toEqual({
    action: 'complete',
  });
  expect(decideRestart(POLICY, used(0), ending)).toEqual({
    action: 'restart',
    message: 'Task restarting in 15s',
    delayMs: 15_000,
    attempts: used(1),
  });
});

test('the delay has up to a quarter of jitter', () => {
  expect(decideRestart(POLICY, used(0), { ...ending, random: 1 })).toMatchObject({ delayMs: 18_750 });
});

test('mode fail gives up when the attempts are used', () => {
  const message = 'Exceeded allowed attempts 2 in interval 30m and mode is "fail"';
  expect(decideRestart(POLICY, used(2), ending)).toEqual({ action: 'fail', message });
  expect(decideRestart({ ...POLICY, Attempts: 0 }, used(0), ending)).toMatchObject({
    message: 'Policy allows no restarts',
  });
});

test('mode delay waits out the interval', () => {
  expect(decideRestart({ ...POLICY, Mode: 'delay' }, used(2), ending)).toMatchObject({
    delayMs: 1_740_000,
    attempts: { intervalStartMs: 1_800_000, used: 0 },
  });
});

test('a new interval brings new attempts', () => {
  expect(decideRestart(POLICY, used(2), { ...ending, nowMs: 1_800_000 })).toMatchObject({
    attempts: { intervalStartMs: 1_800_000, used: 1 },
  });
});
