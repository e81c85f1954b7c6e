import { freePort } from '../../apps/cli/src/dev/ports.js';
import { findPostgres } from '../../apps/cli/src/dev/postgres-programs.js';
import { preparePostgres } from '../../apps/cli/src/dev/postgres.js';
import { type Server, startServer } from './server.js';

export interface TestPostgres extends Server {
  /** A superuser's, so a test may create further databases. */
  readonly url: string;
}

/** A real, empty Postgres on loopback. */
export function startPostgres(): Promise<TestPostgres> {
  // Stopped, not killed: a killed Postgres leaves its shared memory behind.
  return startServer('postgres', 'stop', async (place) =>
    preparePostgres(findPostgres(), { ...place, port: await freePort() }),
  );
}
