import { describe } from '@jest/globals';
import { stacks } from '../support/cluster.js';
import { shutdown } from './monitoring/shutdown.js';
import { watching } from './monitoring/watching.js';
import { operatorOf } from './testing/operator.js';

describe.each(stacks)('on the %s stack', (stack) => {
  const operator = operatorOf(stack, { nodes: 0 });

  // It reads dev's log files, and joins dev's Kafka.
  if (stack !== 'compose') describe('monitoring', () => watching(operator, stack));
  // Nothing in it depends on the stack.
  if (stack === stacks[0]) describe('drain on shutdown', () => shutdown(operator));
});
