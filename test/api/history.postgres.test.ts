import { afterAll, beforeAll, describe } from '@jest/globals';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { historySuite } from './testing/history-suite.js';
import { TEST_TIMEOUT_MS } from './testing/region.js';

let postgres: TestPostgres;

beforeAll(async () => {
  postgres = await startPostgres();
}, TEST_TIMEOUT_MS);
afterAll(() => postgres.stop(), TEST_TIMEOUT_MS);

describe('history on Postgres', () => historySuite(() => ({ url: postgres.url })));
