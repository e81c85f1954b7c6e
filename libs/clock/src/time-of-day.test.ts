import { expect, test } from '@jest/globals';
import { DOUBT_MS, TimeOfDay } from './time-of-day.js';

const START_MS = 1_800_000_000_000;
const DAY_MS = 86_400_000;

function machine() {
  const now = { wallMs: START_MS, steadyMs: 0, uptimeMs: 5_000 };
  const clock = new TimeOfDay({ wallMs: () => now.wallMs, steadyMs: () => now.steadyMs, uptimeMs: () => now.uptimeMs });
  /** How far the time of day has come since the start. */
  const after = (elapsedMs: number): number => {
    for (const name of ['wallMs', 'steadyMs', 'uptimeMs'] as const) now[name] += elapsedMs;
    return clock.nowMs() - START_MS;
  };
  return { now, after };
}

test('it follows the wall clock, and a small correction of it', () => {
  const { now, after } = machine();
  expect(after(1_000)).toBe(1_000);
  now.wallMs += 2_000;
  expect(after(1_000)).toBe(4_000);
});

test('a leap ahead that is taken back leaves no trace', () => {
  const { now, after } = machine();
  now.wallMs += 365 * DAY_MS;
  expect([after(1_000), after(60_000)]).toEqual([1_000, 61_000]);
  now.wallMs -= 365 * DAY_MS;
  expect(after(DOUBT_MS)).toBe(61_000 + DOUBT_MS);
});

test('a leap ahead that lasts is believed', () => {
  const { now, after } = machine();
  now.wallMs += DAY_MS;
  expect([after(0), after(DOUBT_MS - 1), after(1)]).toEqual([0, DOUBT_MS - 1, DAY_MS + DOUBT_MS]);
});

test('the time that the machine slept counts at once', () => {
  const { now, after } = machine();
  now.wallMs += DAY_MS;
  now.uptimeMs += DAY_MS;
  expect(after(1_000)).toBe(DAY_MS + 1_000);
});

test('after a jump back it runs on, a little slowly, until the two meet', () => {
  const { now, after } = machine();
  now.wallMs -= 10_000;
  expect([after(0), after(100_000), after(1_000_000)]).toEqual([0, 99_000, 1_090_000]);
});
