import { expect, test } from '@jest/globals';
import { nanoseconds } from './values.js';

test('a client that reads nanoseconds as a double gets the same millisecond back', () => {
  const times = Array.from({ length: 1000 }, (_, at) => Date.UTC(2030, 0) + at);
  expect(times.map((ms) => Math.floor(JSON.parse(JSON.stringify(nanoseconds(ms))) / 1e6))).toEqual(times);
  expect(nanoseconds(1500)).toBe(1_500_000_000);
});
