import type { Batch, RowWrite } from './batch.js';
import { encodeBody, encodeDerived } from './codec.js';
import type { Database, Sql } from './database.js';
import { ProjectionMismatch } from './errors.js';
import type { Mark } from './divergence.js';
import { column, HISTORY_POSITION_TABLE, LAYOUTS, POSITION_TABLE, SQL_TABLES, type Table } from './tables.js';

/** A statement of this size takes a fraction of a second, and needs little memory on either side. */
const MAX_STATEMENT_ROWS = 1000;
const MAX_STATEMENT_CHARACTERS = 4 * 1024 * 1024;

type Value = string | number | null;
const optional = (text: string | undefined): Value => (text === undefined ? null : column(text));

export const COLUMNS: readonly (readonly [name: string, type: string, valueOf: (write: RowWrite) => Value])[] = [
  ['key', 'text', ({ key }) => column(key)],
  ['create_index', 'bigint', ({ row }) => row.createIndex],
  ['changed_index', 'bigint', ({ changedIndex }) => changedIndex],
  ['removed_index', 'bigint', ({ removed, changedIndex }) => (removed ? changedIndex : null)],
  ['name', 'text', ({ lookups }) => column(lookups.name)],
  ['sort_key', 'text', ({ lookups }) => column(lookups.sortKey)],
  ['namespace', 'text', ({ lookups }) => optional(lookups.namespace)],
  ['job', 'text', ({ lookups }) => optional(lookups.job)],
  ['node', 'text', ({ lookups }) => optional(lookups.node)],
  ['body', 'text', ({ table, row, level }) => encodeBody(table, row, level)],
  ['derived', 'text', ({ table, derived, level }) => encodeDerived(table, derived, level)],
];

function upsertInto(table: Table): string {
  return `
    INSERT INTO ${LAYOUTS[table].sqlName} (${COLUMNS.map(([name]) => name).join(', ')})
    SELECT * FROM unnest(${COLUMNS.map(([, type], at) => `$${at + 1}::${type}[]`).join(', ')})
    ON CONFLICT (key, create_index) DO UPDATE SET
      changed_index = excluded.changed_index, removed_index = excluded.removed_index,
      body = excluded.body, derived = excluded.derived`;
}

/** The parameters of each statement: one array for each column. */
function* statementsFor(writes: readonly RowWrite[]): Iterable<Value[][]> {
  let rows: Value[][] = [];
  let characters = 0;
  for (const [at, write] of writes.entries()) {
    const values = COLUMNS.map(([, , valueOf]) => valueOf(write));
    rows.push(values);
    for (const value of values) characters += String(value).length;
    if (at === writes.length - 1 || rows.length >= MAX_STATEMENT_ROWS || characters >= MAX_STATEMENT_CHARACTERS) {
      yield COLUMNS.map((_, position) => rows.map((row) => row[position] ?? null));
      rows = [];
      characters = 0;
    }
  }
}

export async function readPosition(sql: Sql): Promise<({ logId: string } & Mark) | undefined> {
  const [row] = await sql<{ log_id: string; commit_index: string; commit_time_ms: number }>(
    `SELECT log_id, commit_index, commit_time_ms FROM ${POSITION_TABLE}`,
  );
  return row && { logId: row.log_id, index: Number(row.commit_index), timeMs: row.commit_time_ms };
}

/** How far the database has come in this log. One without a position starts again, from nothing. */
async function claim(sql: Sql, logId: string): Promise<Mark> {
  const inserted = await sql(
    `INSERT INTO ${POSITION_TABLE} (log_id, commit_index) VALUES ($1, 0) ON CONFLICT DO NOTHING RETURNING log_id`,
    [logId],
  );
  if (inserted.length > 0) {
    await sql(`TRUNCATE ${SQL_TABLES.join(', ')}`);
    await sql(`DELETE FROM ${HISTORY_POSITION_TABLE}`);
  }
  const position = await readPosition(sql);
  if (position && position.logId !== logId) {
    throw new ProjectionMismatch(
      `The database was filled from log ${position.logId}, but this is log ${logId}. ` +
        'Either the log was wiped or replaced, or the database belongs to another region. ' +
        `If this log is the right one, empty the database (DELETE FROM ${POSITION_TABLE}) and Drover rebuilds it.`,
    );
  }
  return position ?? { index: 0, timeMs: 0 };
}

export async function forgetPosition(database: Database): Promise<void> {
  await database.transaction('write', (sql) => sql(`DELETE FROM ${POSITION_TABLE}`));
}

export function storedMark(database: Database, logId: string): Promise<Mark> {
  return database.transaction('write', (sql) => claim(sql, logId));
}

/**
 * Writes a batch if the database is within it, and returns the database's index: below `to` if it is behind the
 * batch, and perhaps above if another projector was faster.
 */
export async function writeBatch(
  database: Database,
  logId: string,
  { from, to, timeMs, rows }: Batch,
): Promise<number> {
  const index = await database.transaction('write', async (sql) => {
    // The compare-and-set comes first: its lock is what makes projectors take turns.
    const moved = await sql(
      `UPDATE ${POSITION_TABLE} SET commit_index = $3, commit_time_ms = $4
       WHERE log_id = $1 AND commit_index >= $2 AND commit_index < $3 RETURNING log_id`,
      [logId, from, to, timeMs],
    );
    if (moved.length === 0) return (await claim(sql, logId)).index;
    for (const table of new Set(rows.map((row) => row.table))) {
      for (const parameters of statementsFor(rows.filter((row) => row.table === table))) {
        await sql(upsertInto(table), parameters);
      }
    }
    return to;
  });
  await database.tidyAfter(rows.length + 1);
  return index;
}
