import { StringDecoder } from 'node:string_decoder';
import { crc32 } from 'node:zlib';
import type { Logger } from 'pino';
import { DecodeError, notingOldVersions, restoreLine, State, type VersionName } from '#libs/domain';
import { asError, RecordsLost } from '../errors.js';
import { Cursor } from '../region/cursor.js';
import { readRange, readRecord } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';
import { readCatalog, type Stored } from './catalog.js';
import { decodeChunk, unpack, type SnapshotHead } from './chunk.js';

/** The writer may drop a snapshot while it is being read. After this many tries, history is read from its start. */
const MAX_ATTEMPTS = 3;

export interface LoadOptions {
  readonly logId: string;
  readonly upToIndex: number;
  readonly logger: Logger;
  readonly signal?: AbortSignal;
  readonly onOldVersion?: (met: VersionName) => void;
}

/** A cursor at the newest whole snapshot at or before `upToIndex`, or else at the start of the log. */
export async function loadSnapshot(topics: Topics, options: LoadOptions): Promise<Cursor> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS && options.upToIndex > 0; attempt++) {
    const found = await loadNewest(topics, options).catch((error: unknown) => {
      if (!(error instanceof RecordsLost)) throw error;
      options.logger.warn({ reason: error.message }, 'A snapshot was dropped while it was being read');
      return 'dropped' as const;
    });
    if (found === 'dropped') continue;
    if (found === null) break;
    await requireSameHistory(topics, found.head);
    return new Cursor(found.state, found.head.offset, found.head.lastChecksum);
  }
  return new Cursor();
}

async function loadNewest(topics: Topics, options: LoadOptions): Promise<{ head: SnapshotHead; state: State } | null> {
  const { logId, upToIndex, logger, signal } = options;
  const { whole, unusable } = await readCatalog(topics, logId, signal);
  const chosen = whole.find(({ head }) => head.index <= upToIndex);
  for (const { offset, reason } of unusable) {
    if (offset >= (chosen?.end ?? 0)) logger.warn({ offset, reason }, 'Passing over a snapshot');
  }
  return chosen ? { head: chosen.head, state: await restore(topics, chosen, options) } : null;
}

async function restore(topics: Topics, stored: Stored, options: LoadOptions): Promise<State> {
  const { signal, onOldVersion = (): void => undefined } = options;
  const state = new State();
  const text = new StringDecoder();
  let unfinishedLine = '';
  let nextPart = 0;
  for await (const { offset, value } of readRange(topics, 'snapshots', stored, signal)) {
    const chunk = notingOldVersions(onOldVersion, () => decodeChunk(value, offset));
    if (chunk?.snapshot.id !== stored.head.id || chunk.part !== nextPart) continue;
    nextPart++;
    try {
      const lines = (unfinishedLine + text.write(await unpack(chunk.data))).split('\n');
      unfinishedLine = lines.pop() ?? '';
      notingOldVersions(onOldVersion, () => lines.forEach((line) => restoreLine(state, line)));
    } catch (error) {
      // Its checksum holds, so this is what was written, and by a release that knows more.
      throw new DecodeError(`Cannot read offset ${offset} of the snapshots topic: ${asError(error).message}`);
    }
  }
  return state;
}

async function requireSameHistory(topics: Topics, { index, offset, lastChecksum }: SnapshotHead): Promise<void> {
  const reaches = offset <= (await topics.endOffset('events'));
  if (reaches && crc32(await readRecord(topics, 'events', offset - 1)) === lastChecksum) return;
  throw new RecordsLost(
    `A snapshot was taken at index ${index}, and the events topic no longer holds its record at offset ${offset - 1}: ` +
      'it was truncated, or restored from an older copy. Restore it whole, or delete the snapshots to accept the loss.',
  );
}
