import pg from 'pg';
import type { Logger } from 'pino';
import { DataSource, QueryFailedError, type QueryRunner } from 'typeorm';
import { PostgresClient } from './client.js';
import { DatabaseFailure, messageOf } from '../errors.js';
import { migrate } from './migrate.js';
import { MIGRATIONS, MIGRATIONS_TABLE } from '../migrations/index.js';
import { Pglite } from './pglite.js';
import { CONNECT_TIMEOUT_MS, negotiate, type Route } from './ssl.js';

/** A Postgres server, or a directory for PGlite. */
export type DatabaseLocation = { readonly url: string } | { readonly directory: string };

/** A statement that each connection parses once. Only for one whose best plan does not depend on the tables' sizes. */
export interface Prepared {
  readonly name: string;
  readonly text: string;
}

/** Runs one statement, or several without parameters, and returns the rows of the last. Throws `DatabaseFailure`. */
export type Sql = <Row>(statement: string | Prepared, parameters?: readonly unknown[]) => Promise<Row[]>;

/** A tenth of Postgres's default limit, which leaves room for several APIs. */
const POOL_SIZE = 10;
/** Every statement is bounded in size, so a server that is silent for this long has hung. */
const STATEMENT_TIMEOUT_MS = 30_000;
/** A write holds the position's lock, so an API that is paused inside one holds up every other API's reads this long. */
const IDLE_WRITE_TIMEOUT_MS = 3000;
/** Left to the system, the first probe of a quiet connection comes after two hours. */
const KEEPALIVE_AFTER_MS = 10_000;
/** PGlite has no autovacuum. This many replaced rows are some tens of megabytes. */
const ROWS_BETWEEN_VACUUMS = 20_000;

const SERVER_POOL: pg.PoolConfig = {
  max: POOL_SIZE,
  connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  keepAlive: true,
  keepAliveInitialDelayMillis: KEEPALIVE_AFTER_MS,
  // For the statements that TypeORM runs by itself as it connects, which no watchdog sees.
  query_timeout: 2 * STATEMENT_TIMEOUT_MS,
};

/**
 * The server goes on with a statement whose client has left, and keeps a silent client's locks. These are set for each
 * transaction, since PgBouncer refuses them when connecting.
 */
function serverLimits(mode: 'read' | 'write'): string {
  const idleMs = mode === 'write' ? IDLE_WRITE_TIMEOUT_MS : STATEMENT_TIMEOUT_MS;
  return `SET LOCAL statement_timeout = ${STATEMENT_TIMEOUT_MS}; SET LOCAL idle_in_transaction_session_timeout = ${idleMs}`;
}

const BEGIN = {
  read: 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
  // The log is what lasts. A crash of Postgres costs its last commits whole, position and all, and they are written again.
  write: 'BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off',
};

export class Database {
  private source: DataSource | null = null;
  private engine: Pglite | null = null;
  private opening: Promise<DataSource> | null = null;
  private readonly closing = new AbortController();
  private readonly busy = new Set<pg.Client>();
  /** Starts full, since an earlier run may have stopped just short of its vacuum. */
  private rowsSinceVacuum = ROWS_BETWEEN_VACUUMS;

  constructor(
    private readonly location: DatabaseLocation,
    private readonly logger: Logger,
  ) {}

  /** Whether it is PGlite, which no operator can reach to mend. */
  get isEmbedded(): boolean {
    return 'directory' in this.location;
  }

  /** How many reads may run at once, so that neither projector queues behind more than one. */
  get readSlots(): number {
    return this.isEmbedded ? 1 : POOL_SIZE - 2;
  }

  /** Connects and migrates, as far as either is needed. */
  async prepare(): Promise<void> {
    this.opening ??= this.open().finally(() => (this.opening = null));
    const source = await this.opening;
    await this.session(async (sql, runner) => {
      await runner.startTransaction();
      try {
        if (!this.isEmbedded) await sql(serverLimits('write'));
        await migrate(source, runner);
      } catch (error) {
        await runner.rollbackTransaction().catch(() => undefined);
        throw error;
      }
      await runner.commitTransaction();
    });
  }

  /** All of a `read` sees one moment. `work` is given the rows of `opening`, which shares the first round trip. */
  transaction<Value, Row = never>(
    mode: 'read' | 'write',
    work: (sql: Sql, opened: Row[]) => Promise<Value>,
    opening = '',
  ): Promise<Value> {
    const begin = `${BEGIN[mode]}; ${this.isEmbedded ? '' : serverLimits(mode)}; ${opening}`;
    return new Promise((resolve, reject) => {
      const run = async (sql: Sql): Promise<Value> => {
        try {
          const value = await work(sql, await sql<Row>(begin));
          // A read has its answer whatever becomes of its transaction.
          if (mode === 'read') resolve(value);
          await sql('COMMIT');
          return value;
        } catch (error) {
          // If this fails too the connection is broken, and the pool drops it.
          await sql('ROLLBACK').catch(() => undefined);
          throw error;
        }
      };
      this.session(run).then(resolve, reject);
    });
  }

  /** One statement, as a transaction of its own. */
  alone<Row>(statement: string | Prepared, parameters: readonly unknown[]): Promise<Row[]> {
    return this.session((sql) => sql<Row>(statement, parameters));
  }

  async tidyAfter(writtenRows: number): Promise<void> {
    this.rowsSinceVacuum += writtenRows;
    if (!this.engine || this.rowsSinceVacuum < ROWS_BETWEEN_VACUUMS) return;
    this.rowsSinceVacuum = 0;
    await this.session((sql) => sql('VACUUM ANALYZE'));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.opening?.catch(() => undefined);
    await this.disconnect();
  }

  private async session<Value>(work: (sql: Sql, runner: QueryRunner) => Promise<Value>): Promise<Value> {
    if (!this.source) throw new DatabaseFailure('the database is not open');
    const runner = this.source.createQueryRunner();
    const client = (await failing(runner.connect())) as pg.Client;
    // Ending a client fails its statement and keeps it out of the pool, which pg's own time-out does not.
    const watchdog = this.engine ? null : setTimeout(() => void client.end(), STATEMENT_TIMEOUT_MS);
    const sql: Sql = async <Row>(statement: string | Prepared, parameters: readonly unknown[] = []) => {
      watchdog?.refresh();
      const values = [...parameters];
      const results: pg.QueryResult | pg.QueryResult[] = await failing(
        typeof statement === 'string' ? client.query(statement, values) : client.query({ values, ...statement }),
      );
      return ([results].flat().at(-1)?.rows ?? []) as Row[];
    };
    this.busy.add(client);
    try {
      return await work(sql, runner);
    } catch (error) {
      // The pool would keep a connection that works and is of no use, such as one to a primary that became a standby.
      if (!this.engine && (error instanceof DatabaseFailure || error instanceof QueryFailedError)) void client.end();
      throw error;
    } finally {
      if (watchdog) clearTimeout(watchdog);
      this.busy.delete(client);
      await runner.release();
    }
  }

  private async open(): Promise<DataSource> {
    if (this.source && (this.engine?.running ?? true)) return this.source;
    await this.disconnect();
    const { location, logger } = this;
    this.closing.signal.throwIfAborted();
    if ('directory' in location) this.engine = await Pglite.start(location.directory, logger, this.closing.signal);
    return (this.source = await ('url' in location
      ? negotiate(location.url, (route) => this.connect(route))
      : this.connect()));
  }

  private connect(route?: Route): Promise<DataSource> {
    return new DataSource({
      type: 'postgres',
      driver: pg,
      ...(route ? { url: route.url } : { username: 'postgres', database: 'postgres' }),
      extra: { ...(this.engine?.pool ?? SERVER_POOL), ssl: route?.ssl ?? false, Client: PostgresClient },
      applicationName: 'drover',
      installExtensions: false,
      migrations: MIGRATIONS,
      migrationsTableName: MIGRATIONS_TABLE,
      poolErrorHandler: (error: unknown) => this.logger.debug({ err: error }, 'An idle database connection ended'),
    }).initialize();
  }

  private async disconnect(): Promise<void> {
    const { source, engine } = this;
    this.source = this.engine = null;
    for (const client of this.busy) void client.end();
    await source?.destroy();
    await engine?.close();
  }
}

async function failing<Value>(work: Promise<Value>): Promise<Value> {
  try {
    return await work;
  } catch (error) {
    // Not kept as the cause: a driver's error may quote parameters, and would put whole rows in the log.
    throw new DatabaseFailure(messageOf(error));
  }
}
