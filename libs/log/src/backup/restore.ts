import type { Readable } from 'node:stream';
import { encodeLogRecord, formatLevelOf } from '#libs/domain';
import { Cursor } from '../region/cursor.js';
import { beginRestoring, endRestoring, unfinishedRestore } from '../snapshots/restoring.js';
import { writeSnapshot } from '../snapshots/write.js';
import { readRange } from '../topics/read-range.js';
import { BATCH_BYTES, type Topics } from '../topics/topics.js';
import { ArchiveDamaged, readArchive, type ArchiveContents } from './archive.js';

/** An archive whose checksums hold, and whose every record this build can read. */
export interface CheckedArchive extends ArchiveContents {
  /** Of its last commit. */
  readonly index: number;
  readonly level: number;
  readonly holdsVariables: boolean;
  readonly open: () => Readable;
}

export async function checkArchive(open: () => Readable): Promise<CheckedArchive> {
  const cursor = new Cursor();
  const contents = await readArchive(open(), (text) => void cursor.take(text));
  const { logId, index } = cursor.state.position;
  if (logId !== contents.header.logId)
    throw new ArchiveDamaged('Its records are of another log than its header names.');
  return {
    ...contents,
    index,
    level: formatLevelOf(cursor.state),
    holdsVariables: cursor.state.variables.size > 0,
    open,
  };
}

/**
 * Writes an archive into empty topics, or finishes an earlier restore of it. Until that is done, a mark in `snapshots`
 * keeps services from taking a part of the log for the whole.
 */
export async function restoreArchive(topics: Topics, archive: CheckedArchive, signal: AbortSignal): Promise<void> {
  const { header, sha256 } = archive;
  const held = await topics.endOffset('events');
  const unfinished = await unfinishedRestore(topics);
  if (held > 0 && unfinished === null) {
    throw new Error('The target already holds a log, and nothing was changed. Restore into an empty one.');
  }
  if (held > 0 && unfinished !== sha256) {
    throw new Error('The target holds part of another archive. Finish that restore, or empty the target.');
  }
  if (unfinished !== sha256) await beginRestoring(topics, sha256, archive.level);

  await appendRest(topics, archive, held, signal);
  const closing = encodeLogRecord({ type: 'restored' }, archive.level);
  if (held <= header.records) await topics.append('events', [closing]);
  await writeSnapshot(topics, await readBack(topics, archive, closing, signal), signal);
  await endRestoring(topics);
}

async function appendRest(topics: Topics, archive: CheckedArchive, from: number, signal: AbortSignal): Promise<void> {
  const batch: string[] = [];
  let characters = 0;
  const { sha256 } = await readArchive(archive.open(), async (text, offset) => {
    signal.throwIfAborted();
    if (offset < from) return;
    batch.push(text);
    characters += text.length;
    if (characters < BATCH_BYTES && offset < archive.header.records - 1) return;
    characters = 0;
    await topics.append('events', batch.splice(0));
  });
  if (sha256 !== archive.sha256) throw new ArchiveDamaged('It changed while it was being restored.');
}

/** Goes by what the target holds, not by what was sent to it. */
async function readBack(
  topics: Topics,
  archive: CheckedArchive,
  closing: string,
  signal: AbortSignal,
): Promise<Cursor> {
  const end = await topics.endOffset('events');
  const stored = readRange(topics, 'events', { from: 0, end }, signal)[Symbol.asyncIterator]();
  const cursor = new Cursor();
  const expect = async (text: string | undefined): Promise<void> => {
    const next = await stored.next();
    if ((next.done ? undefined : next.value.value) !== text) {
      throw new Error(
        `The target differs from the archive at offset ${cursor.offset}: something else has written to it. ` +
          'Stop its services, empty it, and restore again.',
      );
    }
    if (text !== undefined) cursor.take(text);
  };
  try {
    await readArchive(archive.open(), expect);
    await expect(closing);
    await expect(undefined);
  } finally {
    await stored.return?.();
  }
  return cursor;
}
