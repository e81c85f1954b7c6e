import { expect, test } from '@jest/globals';
import { KeptAnswers } from './kept-answers.js';

const seen = (position, ...keys) => ({ position, watchKeys: new Set(keys) });

test('an answer is not kept if what it read changed while it was being made', () => {
  const kept = new KeptAnswers();
  kept.watches.wake(5, new Set(['a']));
  kept.keep('late', 1, 0, seen(4, 'a'));
  kept.keep('other', 2, 0, seen(4, 'b'));
  kept.keep('fresh', 3, 0, seen(5, 'a'));
  expect(['late', 'other', 'fresh'].map((name) => kept.get(name)?.answer)).toEqual([undefined, 2, 3]);
  kept.watches.wakeAll(6);
  expect([kept.get('other'), kept.watches.size]).toEqual([undefined, 0]);
});

test('the oldest make room, and no answer takes more than a quarter', () => {
  const kept = new KeptAnswers(1_000_000);
  for (let at = 0; at < 6; at++) kept.keep(`${at}`, at, 200_000, seen(1, 'a'));
  kept.keep('huge', 6, 300_000, seen(1, 'a'));
  expect(['0', '1', '2', '5', 'huge'].map((name) => kept.get(name)?.answer)).toEqual([
    undefined,
    undefined,
    2,
    5,
    undefined,
  ]);
});
