import { afterEach, describe } from '@jest/globals';
import { isChosen, stacks } from '../support/cluster.js';
import { canariesUnderDrain } from './drains/canaries.js';
import { drainCommand } from './drains/command.js';
import { crashes } from './drains/crashes.js';
import { previews } from './drains/previews.js';
import { surge } from './drains/surge.js';
import { stopClients } from './testing/clients.js';
import { operatorOf } from './testing/operator.js';

describe.each(stacks)('on the %s stack', (stack) => {
  // No node goes silent here, so none may be taken for down on a busy machine.
  const operator = operatorOf(stack, { nodes: 2, flags: ['--node-timeout=2m'] });
  afterEach(async () => {
    await stopClients();
    await operator.reset();
  });

  if (isChosen(stack, 'embedded')) {
    describe('nomad node drain', () => drainCommand(operator));
    describe('a preview', () => previews(operator));
    describe('canaries on a draining node', () => canariesUnderDrain(operator));
  }
  describe('a client of a count-1 surge service', () => surge(operator));
  describe('a drain of a count-3 service', () => crashes(operator, stack));
});
