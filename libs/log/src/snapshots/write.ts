import { randomUUID } from 'node:crypto';
import { captureState, encodeImage, formatLevelOf, type StateImage } from '#libs/domain';
import type { Cursor } from '../region/cursor.js';
import type { Topics } from '../topics/topics.js';
import { readCatalog } from './catalog.js';
import { encodeChunk, pack, type SnapshotHead } from './chunk.js';

/** Encoding this much holds the event loop for a few milliseconds. */
const CHUNK_BYTES = 512 * 1024;
/** Two to fall back on, which also give a lagging projection somewhere to start. */
const SNAPSHOTS_KEPT = 3;

/** Captures the cursor's state before it first yields, so the cursor may move on. Stops early if `signal` aborts. */
export async function writeSnapshot(topics: Topics, cursor: Cursor, signal: AbortSignal): Promise<SnapshotHead> {
  const { state, offset, lastChecksum } = cursor;
  const { logId, epoch, index } = state.position;
  if (logId === null) throw new Error('An empty log has no snapshot.');
  const snapshot = { id: randomUUID(), logId, epoch, index, offset, lastChecksum };
  const level = formatLevelOf(state);
  let part = 0;
  for (const { bytes, last } of pieces(captureState(state), level)) {
    const data = await pack(bytes);
    signal.throwIfAborted();
    await topics.append('snapshots', [encodeChunk({ snapshot, part: part++, last, data }, level)]);
  }
  return snapshot;
}

/** Cuts the image's lines into even pieces, so that a row of any size fits. */
function* pieces(image: StateImage, level: number): Iterable<{ bytes: Buffer; last: boolean }> {
  let carried = Buffer.alloc(0);
  let text = '';
  let textBytes = 0;
  for (const line of encodeImage(image, level)) {
    text += `${line}\n`;
    textBytes += Buffer.byteLength(line) + 1;
    if (carried.length + textBytes < CHUNK_BYTES) continue;
    carried = Buffer.concat([carried, Buffer.from(text)]);
    [text, textBytes] = ['', 0];
    for (; carried.length >= CHUNK_BYTES; carried = carried.subarray(CHUNK_BYTES)) {
      yield { bytes: carried.subarray(0, CHUNK_BYTES), last: false };
    }
  }
  yield { bytes: Buffer.concat([carried, Buffer.from(text)]), last: true };
}

/** Goes by what reads back whole, not by what was written. Returns those that it kept, the newest first. */
export async function dropOldSnapshots(topics: Topics, logId: string, signal: AbortSignal): Promise<SnapshotHead[]> {
  const kept = (await readCatalog(topics, logId, signal)).whole.slice(0, SNAPSHOTS_KEPT);
  if (kept.length > 0) await topics.dropBefore('snapshots', Math.min(...kept.map(({ from }) => from)));
  return kept.map(({ head }) => head);
}
