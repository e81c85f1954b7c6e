import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { describeIssues, lenient } from './index.js';

const schema = lenient({ NodeID: z.string(), DrainSpec: lenient({ Deadline: z.number().default(0) }).optional() });

test('keys match in any case, null takes the default, and unknown keys are dropped', () => {
  expect(schema.parse({ nodeid: 'a', DRAINSPEC: { deadline: null }, Other: 1 })).toEqual({
    NodeID: 'a',
    DrainSpec: { Deadline: 0 },
  });
});

test('issues name their path and their cause', () => {
  expect(describeIssues(schema.safeParse({ DrainSpec: { Deadline: '1h' } }).error)).toEqual([
    'NodeID: expected string, but it is missing',
    'DrainSpec.Deadline: expected number, received string',
  ]);
  expect(describeIssues(schema.safeParse([]).error)).toEqual(['expected object, received array']);
});
