import { afterAll, afterEach, beforeAll, describe } from '@jest/globals';
import { Database } from '#libs/projections';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { projectionSuite } from './testing/projection-suite.js';
import { logger, TEST_TIMEOUT_MS } from './testing/region.js';

let postgres: TestPostgres;
const connections: Database[] = [];

beforeAll(async () => {
  postgres = await startPostgres();
}, TEST_TIMEOUT_MS);
afterEach(() => Promise.all(connections.splice(0).map((database) => database.close())), TEST_TIMEOUT_MS);
afterAll(() => postgres.stop(), TEST_TIMEOUT_MS);

describe('a projection on Postgres', () => {
  projectionSuite({
    connect() {
      const database = new Database({ url: postgres.url }, logger);
      connections.push(database);
      return database;
    },
    async interrupt() {
      await postgres.kill();
      return () => postgres.restart();
    },
  });
});
