import { expect, test } from '@jest/globals';
import { batchesIn, batchOf, recordsOf } from './record-batches.js';

const valuesIn = (bytes) =>
  [...batchesIn(bytes)].flatMap((batch) =>
    recordsOf(batch).records.map(({ offset, value }) => [offset, String(value)]),
  );

test('values come back whole, on both sides of each size at which a length takes another byte', () => {
  const sizes = [0, 1, 56, 57, 58, 63, 64, 8183, 8184, 8191, 8192, 2 ** 20];
  const values = [...sizes.map((size) => 'x'.repeat(size)), 'ü€😀', ...Array(100).fill('more than 64 records')];
  expect(valuesIn(batchOf(values, 1))).toEqual([...values.entries()]);
});

test('a batch that a fetch has cut short is left for the next', () => {
  const cut = batchOf(['second'], 1).subarray(0, -1);
  expect(valuesIn(Buffer.concat([batchOf(['first'], 1), cut]))).toEqual([[0, 'first']]);
});
