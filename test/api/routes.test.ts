// One file for all the groups, since starting PGlite takes longer than they do.
import { afterAll, beforeAll, describe, jest } from '@jest/globals';
import { badInput } from './routes/bad-input.js';
import { blocking } from './routes/blocking.js';
import { drains } from './routes/drains.js';
import { fields } from './routes/fields.js';
import { fleet } from './routes/fleet.js';
import { inbox } from './routes/inbox.js';
import { jobs } from './routes/jobs.js';
import { metrics } from './routes/metrics.js';
import { objects } from './routes/objects.js';
import { openApi } from './routes/openapi.js';
import { repeats } from './routes/repeats.js';
import { wireRules } from './routes/wire-rules.js';
import { Api, type Stack } from './testing/api.js';
import { Region, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const stack = {} as Stack;

beforeAll(async () => {
  stack.region = await Region.start();
  await stack.region.addNode('main');
  stack.api = await Api.start(stack.region, { directory: stack.region.directory });
});

afterAll(async () => {
  await stack.api.running.stop();
  await stack.region.stop();
});

describe('wire rules', () => wireRules(stack));
describe('blocking queries', () => blocking(stack));
describe('repeated reads', () => repeats(stack));
describe('jobs', () => jobs(stack));
describe('other objects', () => objects(stack));
describe("Nomad's fields", () => fields(stack));
describe('drains', () => drains(stack));
describe('metrics', () => metrics(stack));
describe('the fleet', () => fleet(stack));
describe('bad input', () => badInput(stack));
describe('the inbox', () => inbox(stack));
// Last, since it calls every route.
describe('the OpenAPI document', () => openApi(stack));
