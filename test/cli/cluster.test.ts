import { describe } from '@jest/globals';
import { administration } from './administration.js';
import { allocations } from './allocations.js';
import { drains } from './drains.js';
import { jobs } from './jobs.js';
import { operatorOfCluster } from './testing/operator.js';

// The commands are plain clients of the API, so one stack shows them.
const operator = operatorOfCluster();

describe('drains', () => drains(operator));
describe('jobs and deployments', () => jobs(operator));
describe('allocations', () => allocations(operator));
describe('administration', () => administration(operator));
