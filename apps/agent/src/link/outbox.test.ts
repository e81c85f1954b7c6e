import { expect, test } from '@jest/globals';
import { MAX_REPORTS_BYTES } from '#libs/client';
import type { AllocationReport } from '#libs/domain';
import { Outbox } from './outbox.js';

function report(allocId: string, seq: number, tagCount = 0): AllocationReport {
  const tags = Array(tagCount).fill('x'.repeat(1000));
  const services = [{ name: 'api', task: null, portLabel: '', address: '', port: 0, tags, passing: true }];
  return { allocId, seq, status: 'running', description: '', serving: true, health: null, tasks: [], services };
}
const due = (outbox: Outbox) => outbox.nextBatch().map(({ allocId, seq }) => `${allocId}${seq}`);

test('the latest report of each allocation is due until it is recorded', () => {
  const outbox = new Outbox();
  for (const each of [report('a', 1), report('b', 1), report('a', 3), report('a', 2)]) outbox.put(each);
  expect(due(outbox)).toEqual(['a3', 'b1']);
  outbox.markRecorded('a', 1);
  outbox.markRecorded('b', 1);
  expect(due(outbox)).toEqual(['a3']);
  expect(outbox.forRegistration()).toHaveLength(2);
});

test('a batch is bounded, and a report that alone is too large gets through without its tags', () => {
  const outbox = new Outbox();
  for (const each of [report('a', 1, 300), report('b', 1, 300), report('c', 1, 900)]) outbox.put(each);
  expect(due(outbox)).toEqual(['a1']);
  outbox.markRecorded('a', 1);
  expect(due(outbox)).toEqual(['b1', 'c1']);
  expect(JSON.stringify(outbox.nextBatch()).length).toBeLessThan(MAX_REPORTS_BYTES);
});
