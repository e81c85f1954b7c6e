import pg from 'pg';

/**
 * The only Postgres client to use. When its server goes away, pg's own emits `error`, which ends the process unless
 * someone is listening. The pool and TypeORM each listen, but not while a client passes from one to the other.
 */
export class PostgresClient extends pg.Client {
  constructor(settings?: string | pg.ClientConfig) {
    super(settings);
    // Nothing is lost: the statement under way fails, so does every later one, and the pool drops the client.
    this.on('error', () => undefined);
  }
}
