import type { Logger } from 'pino';
import { auditLog, type Topics } from '#libs/log';
import type { Database } from '../database/database.js';
import { HistoryAudit } from '../history/audit.js';
import { readHistoryPosition } from '../history/store.js';
import { RowAudit } from './row-audit.js';
import { readPosition } from '../write/store.js';

/** Enough to see a pattern. One is enough to rebuild. */
const MAX_DIFFERENCES = 20;

/** The answer of `GET /v1/operator/verify`. */
export interface Verdict {
  /** Of the last commit that was replayed. */
  readonly Index: number;
  /** Null if there is no snapshot. */
  readonly SnapshotIndex: number | null;
  /** Where the database was compared. Null if none was given. */
  readonly DatabaseIndex: number | null;
  readonly Rows: number;
  /** How far the tables of history were compared. They trail the others. */
  readonly HistoryIndex: number | null;
  /** The first few. */
  readonly Differences: readonly string[];
}

export interface VerifyOptions {
  readonly topics: Topics;
  /** Prepared. */
  readonly database: Database | null;
  readonly logger: Logger;
  readonly signal: AbortSignal;
}

async function historyAudit(database: Database, logId: string): Promise<HistoryAudit> {
  const index = await database.transaction('read', (sql) => readHistoryPosition(sql, logId));
  return new HistoryAudit(database, logId, index ?? 0, MAX_DIFFERENCES);
}

/** Compares the newest snapshot and the database with a replay of the whole log. Both may move on meanwhile. */
export async function verify({ topics, database, logger, signal }: VerifyOptions): Promise<Verdict> {
  const position = await database?.transaction('read', readPosition);
  const rows = database && position ? new RowAudit(database, position) : null;
  const history = database && position ? await historyAudit(database, position.logId) : null;
  const audit = await auditLog(topics, {
    maxDifferences: MAX_DIFFERENCES,
    onCommit: async (applied, state) => {
      await rows?.take(applied, state);
      await history?.take(applied, state);
    },
    logger,
    signal,
  });
  const inDatabase: string[] = [];
  const inHistory: string[] = [];
  if (position && position.logId !== audit.logId) {
    inDatabase.push(`it was filled from log ${position.logId}, and this is log ${audit.logId}`);
  } else if (position && position.index > audit.index) {
    inDatabase.push(`it is at index ${position.index}, and the log ends at ${audit.index}`);
  } else if (rows) {
    inDatabase.push(...(await rows.finish(MAX_DIFFERENCES)));
    inHistory.push(...((await history?.finish()) ?? []));
  }
  return {
    Index: audit.index,
    SnapshotIndex: audit.snapshotIndex,
    DatabaseIndex: database ? (position?.index ?? 0) : null,
    Rows: rows?.size ?? 0,
    HistoryIndex: database ? (history?.index ?? 0) : null,
    Differences: [
      ...audit.differences,
      ...inDatabase.map((difference) => `database: ${difference}`),
      ...inHistory.map((difference) => `history: ${difference}`),
    ],
  };
}
