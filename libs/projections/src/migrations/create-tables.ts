import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Each table, and the columns beside its key that reads are scoped by. A released migration never changes. */
const SCOPES: Readonly<Record<string, readonly string[]>> = {
  drover_namespaces: [],
  drover_pools: [],
  drover_nodes: [],
  drover_jobs: [],
  drover_job_versions: ['job'],
  drover_allocations: ['job', 'node'],
  drover_evaluations: ['job'],
  drover_deployments: ['job'],
  drover_drain_operations: [],
  drover_rebalances: [],
  drover_variables: [],
  drover_services: ['job', 'name'],
};

const NAMED_BY_KEY = ['drover_allocations', 'drover_evaluations', 'drover_deployments'];

const HISTORY = [
  `CREATE TABLE drover_history_position (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    log_id text NOT NULL,
    commit_index bigint NOT NULL
  )`,
  `CREATE TABLE drover_commits (
    commit_index bigint PRIMARY KEY,
    commit_time_ms double precision NOT NULL,
    heading text NOT NULL,
    entries text NOT NULL,
    revisions text NOT NULL
  )`,
  'CREATE INDEX ON drover_commits (commit_time_ms, commit_index)',
  // Several times faster than the default, on a server that was built with it.
  `DO $$ BEGIN
    ALTER TABLE drover_commits ALTER entries SET COMPRESSION lz4, ALTER revisions SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END $$`,
  `CREATE TABLE drover_subjects (
    subject text COLLATE "C" NOT NULL,
    commit_index bigint NOT NULL,
    revision integer,
    listed boolean NOT NULL,
    decided boolean NOT NULL,
    PRIMARY KEY (subject, commit_index)
  )`,
];

export class CreateTables implements MigrationInterface {
  readonly name = 'CreateTables1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE drover_position (
        singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
        log_id text NOT NULL,
        commit_index bigint NOT NULL,
        commit_time_ms double precision NOT NULL DEFAULT 0
      )`);
    for (const [table, scopes] of Object.entries(SCOPES)) {
      // Bodies are text, since jsonb refuses the NUL that a user's text may hold.
      await runner.query(`
        CREATE TABLE ${table} (
          key text COLLATE "C" NOT NULL,
          create_index bigint NOT NULL,
          changed_index bigint NOT NULL,
          removed_index bigint,
          name text COLLATE "C" NOT NULL,
          sort_key text COLLATE "C" NOT NULL,
          namespace text COLLATE "C",
          job text COLLATE "C",
          node text COLLATE "C",
          body text NOT NULL,
          derived text,
          PRIMARY KEY (key, create_index)
        )`);
      await runner.query(`CREATE INDEX ON ${table} (changed_index)`);
      // History grows for ever, and must not slow the reads of what is current.
      for (const column of scopes) {
        for (const which of ['NULL', 'NOT NULL']) {
          await runner.query(`CREATE INDEX ON ${table} (${column}, changed_index) WHERE removed_index IS ${which}`);
        }
      }
      const hasNameIndex = NAMED_BY_KEY.includes(table) || scopes.includes('name');
      for (const column of hasNameIndex ? ['sort_key'] : ['sort_key', 'name']) {
        await runner.query(`CREATE INDEX ON ${table} (${column}) WHERE removed_index IS NULL`);
      }
    }
    for (const statement of HISTORY) await runner.query(statement);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE drover_position, ${Object.keys(SCOPES).join(', ')}`);
    await runner.query('DROP TABLE drover_history_position, drover_commits, drover_subjects');
  }
}
