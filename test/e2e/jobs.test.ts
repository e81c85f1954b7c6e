import { afterAll, describe } from '@jest/globals';
import { stacks } from '../support/cluster.js';
import { canaries } from './deployments/canaries.js';
import { failures } from './deployments/failures.js';
import { rolling } from './deployments/rolling.js';
import { allocations } from './jobs/allocations.js';
import { badInput } from './jobs/bad-input.js';
import { housekeeping } from './jobs/housekeeping.js';
import { inspecting, nodeMeta } from './jobs/inspecting.js';
import { launches, preemption } from './jobs/launches.js';
import { lifecycle } from './jobs/lifecycle.js';
import { recovery } from './jobs/recovery.js';
import { variables } from './jobs/variables.js';
import { operatorOf } from './testing/operator.js';

describe.each(stacks)('on the %s stack', (stack) => {
  // No node goes silent here, so none may be taken for down on a busy machine.
  const operator = operatorOf(stack, { nodes: 2, flags: ['--node-timeout=2m'] });

  // These run side by side: each keeps to its own jobs, and changes no node.
  describe('jobs', () => {
    afterAll(() => operator.reset());
    recovery(operator);
    lifecycle(operator);
    allocations(operator);
    launches(operator);
    inspecting(operator);
    variables(operator);
  });

  describe('deployments', () => {
    afterAll(() => operator.reset());
    failures(operator);
    canaries(operator);
    rolling(operator);
  });

  // These look at the whole cluster, so they run alone.
  describe('bad input', () => badInput(operator));
  describe('node meta', () => nodeMeta(operator));
  describe('preemption', () => preemption(operator));
  describe('housekeeping', () => housekeeping(operator, stack));
});
