import { readRange, type Range } from '../topics/read-range.js';
import type { Topics } from '../topics/topics.js';
import { decodeChunk, type SnapshotHead } from './chunk.js';

/** A snapshot, and the stretch of the `snapshots` topic that holds its chunks, perhaps among another writer's. */
export interface Stored extends Range {
  readonly head: SnapshotHead;
}

interface Unusable {
  readonly offset: number;
  readonly reason: string;
  readonly damaged?: true;
}

export interface Catalog {
  /** The whole snapshots of this log, the furthest into it first. */
  readonly whole: readonly Stored[];
  /** What cannot be used, by its latest offset in the `snapshots` topic. */
  readonly unusable: readonly Unusable[];
}

interface Tally {
  readonly head: SnapshotHead;
  readonly from: number;
  end: number;
  nextPart: number;
  complete: boolean;
}

/** Reads and checks every chunk that is kept, and holds on to none. */
export async function readCatalog(topics: Topics, logId: string, signal?: AbortSignal): Promise<Catalog> {
  const range = { from: await topics.firstOffset('snapshots'), end: await topics.endOffset('snapshots') };
  const tallies = new Map<string, Tally>();
  const unusable: Unusable[] = [];
  for await (const { offset, value } of readRange(topics, 'snapshots', range, signal)) {
    const chunk = decodeChunk(value, offset);
    if (!chunk) {
      unusable.push({ offset, reason: 'a chunk is damaged', damaged: true });
      continue;
    }
    const head = chunk.snapshot;
    const tally = tallies.get(head.id) ?? { head, from: offset, end: offset, nextPart: 0, complete: false };
    tallies.set(head.id, tally);
    tally.end = offset + 1;
    if (chunk.part !== tally.nextPart) continue;
    tally.nextPart++;
    tally.complete = chunk.last;
  }

  const whole: Stored[] = [];
  for (const { head, from, end, complete } of tallies.values()) {
    if (head.logId !== logId) unusable.push({ offset: end - 1, reason: `it is of another log, ${head.logId}` });
    else if (!complete) unusable.push({ offset: end - 1, reason: `the one at index ${head.index} is not whole` });
    else whole.push({ head, from, end });
  }
  return { whole: whole.sort((a, b) => b.head.offset - a.head.offset), unusable };
}
