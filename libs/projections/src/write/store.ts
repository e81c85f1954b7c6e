import type { Value } from '../database/arrays.js';
import type { Batch } from './batch.js';
import type { Database, Sql } from '../database/database.js';
import { ProjectionMismatch } from '../errors.js';
import type { Mark } from './divergence.js';
import { HISTORY_POSITION_TABLE, POSITION_TABLE, SQL_TABLES } from '../tables.js';
import { upsertsOf } from './upserts.js';

export const SELECT_POSITION = `SELECT log_id, commit_index, commit_time_ms FROM ${POSITION_TABLE}`;

export interface PositionRow {
  readonly log_id: string;
  readonly commit_index: string;
  readonly commit_time_ms: number;
}

export async function readPosition(sql: Sql): Promise<({ logId: string } & Mark) | undefined> {
  const [row] = await sql<PositionRow>(SELECT_POSITION);
  return row && { logId: row.log_id, index: Number(row.commit_index), timeMs: row.commit_time_ms };
}

/** Its lock is what makes projectors take turns, so it comes before any row. */
const COMPARE_AND_SET = {
  name: 'drover_first_rows',
  text: `
  UPDATE ${POSITION_TABLE} SET commit_index = $3, commit_time_ms = $4
  WHERE log_id = $1 AND commit_index >= $2 AND commit_index < $3 
  RETURNING set_config('synchronous_commit', 'off', true)`,
};
const ALREADY_SET = { name: 'drover_more_rows', text: 'SELECT 1' };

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

/** Up to this size, beginning and committing a transaction take as long as the write. */
const QUICK_ROWS = 50;
/** Only a transaction has a time limit on the server, so a batch that has failed once is not sent bare again. */
const tried = new WeakSet<Batch>();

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
export async function writeBatch(database: Database, logId: string, batch: Batch): Promise<number> {
  const { from, to, timeMs, rows } = batch;
  const guard = [logId, from, to, timeMs];
  const writeAll = async (sql: Sql): Promise<number> => {
    let running: Promise<unknown[]> | undefined;
    // Each statement is encoded while the database works on the one before.
    for (const upserts of upsertsOf(rows)) {
      const statement = running ? upserts.after(ALREADY_SET, []) : upserts.after(COMPARE_AND_SET, guard);
      if ((await running)?.length === 0) break;
      running = sql(...statement);
      // If the encoding throws, nothing awaits it.
      running.catch(() => undefined);
    }
    return (await running)?.length === 0 ? (await claim(sql, logId)).index : to;
  };
  const isWritten = rows.length <= QUICK_ROWS && !tried.has(batch) && (await writeQuickly(database, batch, guard));
  const index = isWritten ? to : await database.transaction('write', writeAll);
  await database.tidyAfter(rows.length + 1);
  return index;
}

/** In one round trip, if one statement holds it. */
async function writeQuickly(database: Database, batch: Batch, guard: readonly Value[]): Promise<boolean> {
  tried.add(batch);
  const [only, more] = upsertsOf(batch.rows);
  if (!only || more) return false;
  return (await database.alone(...only.after(COMPARE_AND_SET, guard))).length > 0;
}
