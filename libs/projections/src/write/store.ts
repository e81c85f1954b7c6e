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
  WHERE log_id = $1 AND commit_index >= $2 AND commit_index < $3 RETURNING log_id`,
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
    let isFirst = true;
    for (const upserts of upsertsOf(rows)) {
      const statement = isFirst
        ? upserts.after(COMPARE_AND_SET, [logId, from, to, timeMs])
        : upserts.after(ALREADY_SET, []);
      if ((await sql(...statement)).length === 0) return (await claim(sql, logId)).index;
      isFirst = false;
    }
    return to;
  });
  await database.tidyAfter(rows.length + 1);
  return index;
}
