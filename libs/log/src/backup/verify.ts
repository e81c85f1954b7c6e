import type { Logger } from 'pino';
import { stateDifferences, type Applied, type State } from '#libs/domain';
import { RecordsLost } from '../errors.js';
import { Cursor } from '../region/cursor.js';
import { readCatalog } from '../snapshots/catalog.js';
import { loadSnapshot } from '../snapshots/load.js';
import { refuseUnfinishedRestore } from '../snapshots/restoring.js';
import { readRange, readRecord } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';

export interface LogAudit {
  readonly logId: string;
  /** Of the last commit that was replayed. */
  readonly index: number;
  /** Null if there is no snapshot. */
  readonly snapshotIndex: number | null;
  readonly differences: readonly string[];
}

export interface AuditOptions {
  readonly maxDifferences: number;
  /** Is shown each commit of the full replay, and the state after it. */
  readonly onCommit: (applied: Applied, state: State) => Promise<void>;
  readonly logger: Logger;
  readonly signal: AbortSignal;
}

/** Compares a replay of the whole log with the newest snapshot, at that snapshot and at the end. It writes nothing. */
export async function auditLog(topics: Topics, options: AuditOptions): Promise<LogAudit> {
  const { maxDifferences, onCommit, logger, signal } = options;
  await refuseUnfinishedRestore(topics);
  const logId = await readLogId(topics);
  const differences = new Set<string>();
  const { unusable } = await readCatalog(topics, logId, signal);
  // A snapshot that is not whole is no fault: it is being written, or its writer stopped.
  for (const { offset } of unusable.filter(({ damaged }) => damaged).slice(0, maxDifferences)) {
    differences.add(`snapshot: the chunk at offset ${offset} is damaged`);
  }

  const resumed = await loadSnapshot(topics, { logId, upToIndex: Infinity, logger, signal });
  const snapshotOffset = resumed.offset;
  const snapshotIndex = snapshotOffset > 0 ? resumed.state.position.index : null;
  const replayed = new Cursor();
  const compare = (): void => {
    for (const difference of stateDifferences(replayed.state, resumed.state)) {
      if (differences.size >= maxDifferences) return;
      differences.add(`snapshot: ${difference}`);
    }
  };
  const end = await topics.endOffset('events');
  for await (const { offset, value } of readRange(topics, 'events', { from: 0, end }, signal)) {
    const { applied } = replayed.take(value);
    if (applied) await onCommit(applied, replayed.state);
    if (snapshotIndex === null) continue;
    // A snapshot that is wrong may not take its tail at all.
    if (offset >= snapshotOffset && differences.size === 0) resumed.take(value);
    if (offset + 1 === snapshotOffset || (offset + 1 === end && resumed.offset === end)) compare();
  }
  return { logId, index: replayed.state.position.index, snapshotIndex, differences: [...differences] };
}

async function readLogId(topics: Topics): Promise<string> {
  if ((await topics.endOffset('events')) === 0) throw new RecordsLost('There is no log to verify: it is empty.');
  const cursor = new Cursor();
  cursor.take(await readRecord(topics, 'events', 0));
  return cursor.state.position.logId ?? '';
}
