import { expect, test } from '@jest/globals';
import { watchKey } from '../tables.js';
import { KeptAnswers } from './kept-answers.js';
import { KeptRows } from './kept-rows.js';

const found = { entry: { index: 5 }, isRemoved: false };

function keptAtSeven() {
  const kept = new KeptAnswers();
  new KeptRows(kept, 7, () => true).keep('jobs', 'web', found, 100);
  return { kept, readAt: (position, isSettled = true) => new KeptRows(kept, position, () => isSettled) };
}

test('a row serves reads of any moment since its last change, and none before', () => {
  const { readAt } = keptAtSeven();
  expect([4, 5, 9].map((position) => readAt(position).get('jobs', 'web'))).toEqual([undefined, found, found]);
  expect(readAt(9).get('nodes', 'web')).toBeUndefined();
});

test('a row is not used while a change to it is on its way, or after one', () => {
  const { kept, readAt } = keptAtSeven();
  expect(readAt(8, false).get('jobs', 'web')).toBeUndefined();
  kept.watches.wake(8, new Set([watchKey('jobs', ['key', 'other'])]));
  expect(readAt(8).get('jobs', 'web')).toBe(found);
  kept.watches.wake(9, new Set([watchKey('jobs', ['key', 'web'])]));
  expect(readAt(9).get('jobs', 'web')).toBeUndefined();
});
