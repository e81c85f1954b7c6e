import { MigrationExecutor, type DataSource, type QueryRunner } from 'typeorm';
import { ProjectionMismatch } from '../errors.js';
import { MIGRATIONS, MIGRATIONS_TABLE } from '../migrations/index.js';
import { HISTORY_TABLES, POSITION_TABLE, SQL_TABLES } from '../tables.js';

/** "drov" in ASCII. Held until the transaction ends, so that APIs which start together migrate in turn. */
const MIGRATION_LOCK = 0x64726f76;

const OUR_TABLES = [MIGRATIONS_TABLE, POSITION_TABLE, ...SQL_TABLES, ...HISTORY_TABLES];

/** Brings the tables to this release's shape, inside the runner's transaction, whatever has become of them. */
export async function migrate(source: DataSource, runner: QueryRunner): Promise<void> {
  await runner.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
  const [place] = (await runner.query('SELECT current_schema() AS schema')) as { schema: string | null }[];
  if (!place?.schema) await runner.query('CREATE SCHEMA IF NOT EXISTS public');

  const executor = new MigrationExecutor(source, runner);
  const executed = await executor.getExecutedMigrations();
  const known = MIGRATIONS.map((Migration) => new Migration().name);
  const unknown = executed.find(({ name }) => !known.includes(name));
  if (unknown) {
    throw new ProjectionMismatch(
      `A later release of Drover has migrated this database (${unknown.name}). ` +
        'Run that release, or give this one an empty database, which it fills from the log.',
    );
  }
  if (executed.length > 0) {
    await executor.executePendingMigrations();
    if (await allTablesExist(runner)) return;
  }
  await runner.query(`DROP TABLE IF EXISTS ${OUR_TABLES.join(', ')}`);
  await executor.executePendingMigrations();
}

async function allTablesExist(runner: QueryRunner): Promise<boolean> {
  const missing = (await runner.query('SELECT name FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NULL', [
    OUR_TABLES,
  ])) as unknown[];
  return missing.length === 0;
}
