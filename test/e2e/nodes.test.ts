import { describe } from '@jest/globals';
import { isChosen, stacks } from '../support/cluster.js';
import { poolDrain } from './nodes/pool-drain.js';
import { pools } from './nodes/pools.js';
import { silence } from './nodes/silence.js';
import { operatorOf } from './testing/operator.js';

describe.each(stacks)('on the %s stack', (stack) => {
  // Each test brings its own agents, in a pool of its own. Healthy ones must beat this limit on a busy machine too.
  const operator = operatorOf(stack, { nodes: 0, flags: ['--node-timeout=12s'] });

  describe('nodes and pools', () => {
    silence(operator);
    pools(operator);
  });

  if (isChosen(stack, 'kafka')) describe('a drain of a pool', () => poolDrain(operator));
});
