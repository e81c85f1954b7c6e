import { afterEach, expect, jest, test } from '@jest/globals';
import { TooManyReads } from '../errors.js';
import { Slots } from './slots.js';

afterEach(() => void jest.useRealTimers());

test('a queue that is far behind refuses newcomers at once, and drops what has waited too long', async () => {
  jest.useFakeTimers();
  const slots = new Slots(1);
  let finish = () => {};
  const running = slots.run(() => new Promise<void>((resolve) => (finish = resolve)));
  const stale = slots.run(async () => 'stale');
  jest.advanceTimersByTime(2000);
  const patient = slots.run(async () => 'patient');
  jest.advanceTimersByTime(14_000);
  await expect(slots.run(async () => 'late')).rejects.toThrow(TooManyReads);

  finish();
  await running;
  await expect(stale).rejects.toThrow(TooManyReads);
  expect(await patient).toBe('patient');
  expect(await slots.run(async () => 'next')).toBe('next');
});
