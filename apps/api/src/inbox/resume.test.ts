import { expect, test } from '@jest/globals';
import { resume } from './resume.js';

const survey = (end: number, topicId = 'a') => ({ topicId, partitions: [{ first: 0, end }] });
const position = { topicId: 'a', mark: 'm', partitions: [{ partition: 0, consumedBefore: 8, answeredBefore: 5 }] };
const bookmark = (offset: number) => ({ type: 'inbox-bookmark' as const, topicId: 'a', answeredBefore: [offset] });

test.each([
  ['a first start reads all', survey(9), undefined, undefined, 0, 0],
  ['it goes on after the last receipt', survey(20), position, bookmark(12), 12, 8],
  ['what took effect and has no receipt is read again', survey(20), position, bookmark(6), 6, 8],
  ['without receipts, the log says what may lack one', survey(20), position, undefined, 5, 8],
  ['a restored log does not act on what was answered', survey(20), undefined, bookmark(12), 12, 0],
])('%s', (_, topic, logged, marked, from, consumedBefore) => {
  expect(resume(topic, logged, marked)).toEqual({ partitions: [{ from, consumedBefore }], surprises: [] });
});

test.each([
  ['made again, and longer than before', survey(20, 'b'), 'not the one that was read before'],
  ['cut short', survey(7), 'lost its end'],
])('a topic that was %s is read from its start, and not in silence', (_, topic, why) => {
  expect(resume(topic, position, bookmark(8))).toEqual({
    partitions: [{ from: 0, consumedBefore: 0 }],
    surprises: [expect.stringContaining(why)],
  });
});
