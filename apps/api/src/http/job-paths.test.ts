import { expect, test } from '@jest/globals';
import { escapeJobId } from './job-paths.js';

test.each([
  ['/v1/job/a/dispatch-1?x=/y', '/v1/job/a%2Fdispatch-1?x=/y'],
  ['/v1/job/a/periodic-1/allocations', '/v1/job/a%2Fperiodic-1/allocations'],
  ['/v1/job/a/dispatch-1/periodic/force', '/v1/job/a%2Fdispatch-1/periodic/force'],
  ['/v1/job/a/versions/plan/tag', '/v1/job/a/versions/plan/tag'],
  ['/v1/job/plan', '/v1/job/plan'],
  ['/v1/jobs/parse', '/v1/jobs/parse'],
])('%s is routed as %s', (url, routed) => {
  expect(escapeJobId(url)).toBe(routed);
});
