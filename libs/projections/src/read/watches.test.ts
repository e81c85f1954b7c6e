import { expect, test } from '@jest/globals';
import { TooManyReads } from '../errors.js';
import { Watches } from './watches.js';

const HOUR_MS = 3_600_000;
const seen = (key: string, position: number) => ({ watchKeys: new Set([key]), position });
const never = () => new AbortController().signal;

test('a change wakes only the reads that watch its key', async () => {
  const watches = new Watches();
  const [a, b] = ['a', 'b'].map((key) => watches.wait(seen(key, 1), HOUR_MS, never()));
  watches.wake(2, new Set(['a']));
  await a;
  expect(watches.size).toBe(1);
  watches.wakeAll(3);
  await b;
  expect(watches.size).toBe(0);
});

test('a change between a read and its wait is not missed, however many batches ago', async () => {
  const watches = new Watches();
  watches.wake(2, new Set(['a']));
  await watches.wait(seen('a', 1), HOUR_MS, never());
  for (let index = 3; index < 100; index++) watches.wake(index, new Set(['b']));
  await watches.wait(seen('a', 1), HOUR_MS, never());
  expect(watches.size).toBe(0);
});

test('the keys of a flood are let go, and a read from before them reads again', () => {
  const watches = new Watches();
  const flood = new Set(Array.from({ length: 30_000 }, (_, at) => `key ${at}`));
  watches.wake(2, flood);
  expect(watches.changedSince(seen('a', 1))).toBe(false);
  watches.wake(3, flood);
  expect([1, 2].map((position) => watches.changedSince(seen('a', position)))).toEqual([true, false]);
});

test('a read past the limit is refused, and one whose client has gone makes room', async () => {
  const watches = new Watches(1);
  const client = new AbortController();
  const first = watches.wait(seen('a', 1), HOUR_MS, client.signal);
  await expect(watches.wait(seen('a', 1), HOUR_MS, never())).rejects.toThrow(TooManyReads);
  client.abort();
  await first;
  await watches.wait(seen('a', 1), 1, never());
});
