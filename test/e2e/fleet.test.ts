import { afterEach, describe } from '@jest/globals';
import { devStacks, isChosen, preferably } from '../support/cluster.js';
import { changes } from './fleet/changes.js';
import { crashes, stops } from './fleet/crashes.js';
import { deaths } from './fleet/deaths.js';
import { Fleet } from './fleet/fleet.js';
import { stopClients } from './testing/clients.js';
import { operatorOf } from './testing/operator.js';

// These look at the members' processes, so they need a cluster on this machine.
describe.each(devStacks)('on the %s stack', (stack) => {
  describe('a fleet', () => {
    // No member goes silent here, so none may be taken for dead on a busy machine.
    const operator = operatorOf(stack, { nodes: 0, flags: ['--node-timeout=5m'] });
    const fleet = new Fleet(operator);
    afterEach(stopClients);
    if (isChosen(stack, 'embedded')) changes(operator, fleet);
    if (isChosen(stack, 'kafka')) crashes(operator, fleet);
    if (isChosen(stack, 'embedded')) stops(operator, fleet);
  });
});

describe.each(preferably('embedded'))('a fleet with both providers, on the %s stack', (stack) => deaths(stack));
