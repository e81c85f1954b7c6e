import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import type { RegionLog } from '../region/region-log.js';
import { readCatalog } from '../snapshots/catalog.js';
import { decodeChunk, encodeChunk, pack } from '../snapshots/chunk.js';
import { writeSnapshot } from '../snapshots/write.js';
import type { Topics } from '../topics/topics.js';
import { commit, grow, linesOf, openLog, replayed, takeover } from './history.js';
import { recordingLogger, until, wrap } from './support.js';
import type { NewLog } from './topics-contract.js';

/** Enough, in characters of more than one byte, that three rows span several chunks. */
const BULKY = '語'.repeat(150_000);

/** The chunks of a snapshot at `index`, in a log with no takeover, without appending them. */
async function chunksAt(topics: Topics, index: number): Promise<string[]> {
  const chunks: string[] = [];
  const collector = wrap(topics, { append: async (_, values) => void chunks.push(...values) });
  await writeSnapshot(collector, await replayed(topics, index + 1), new AbortController().signal);
  return chunks;
}

async function snapshotIndexes({ topics, state }: RegionLog): Promise<number[]> {
  return (await readCatalog(topics, state.position.logId!)).whole.map(({ head }) => head.index);
}

export function snapshotsContract(newLog: NewLog): void {
  async function start(options = {}) {
    const connect = await newLog();
    const { logger, lines } = recordingLogger();
    const log = await openLog(await connect(), { logger, ...options });
    const taken = (): unknown[] => lines.filter(({ msg }) => msg === 'Took a snapshot').map(({ index }) => index);
    /** Starts another replica, which must equal a full replay, and says how it started. */
    async function restart() {
      const { logger, lines } = recordingLogger();
      const { state, topics } = await openLog(await connect(), { logger });
      expect(linesOf(state).join() === linesOf((await replayed(topics)).state).join()).toBe(true);
      return { from: lines.at(-1)?.snapshotIndex, warnings: lines.flatMap(({ reason }) => reason ?? []) };
    }
    return { log, topics: log.topics, taken, restart };
  }

  test('snapshot plus tail equals full replay, and the last three are kept', async () => {
    const { log, topics, taken, restart } = await start({ snapshotEveryCommits: 10 });
    await topics.append('events', [takeover(0)]);
    await log.caughtUp();
    const stop = log.takeSnapshots();
    for (let round = 1; round <= 5; round++) {
      await grow(log, 13 - (log.state.position.index % 10));
      await until(() => taken().length === round);
    }
    stop();
    await topics.append('events', [commit(54, 'fenced', { epoch: 0 })]);
    await grow(log, 20);
    expect(await restart()).toEqual({ from: 50, warnings: [] });
    expect(await snapshotIndexes(log)).toEqual([50, 40, 30]);
  });

  test('a quiet log gets one snapshot after a burst, and one more when its commands have expired', async () => {
    const { log, topics, taken, restart } = await start({ snapshotAfterQuietMs: 300 });
    const answers = Array.from({ length: 1200 }, (_, at) =>
      commit(at + 1, 'pool', { commandId: `command-${at}`, commandExpiry: 5000, time: 1000 }),
    );
    await topics.append('events', answers);
    await log.caughtUp();
    log.takeSnapshots();
    await until(() => taken().length === 1);
    await topics.append('events', [commit(1201, 'pool', { time: 5001 })]);
    await until(() => taken().length === 2);
    expect(taken()).toEqual([1200, 1201]);
    expect(await restart()).toEqual({ from: 1201, warnings: [] });
  });

  test('much log brings a snapshot on, and rows of the largest size fit in it', async () => {
    const { log, taken, restart } = await start({ snapshotEveryBytes: 6_000_000 });
    log.takeSnapshots();
    await grow(log, 2, randomBytes(3_100_000).toString('base64'));
    await until(() => taken().length > 0);
    expect(await restart()).toEqual({ from: 2, warnings: [] });
  });

  test('a partial, a damaged and a foreign snapshot are passed over with a warning', async () => {
    const { log, topics, restart } = await start();
    await grow(log, 5, BULKY);
    const damaged = await chunksAt(topics, 4);
    damaged[1] = damaged[1]!.replace('"data":"H', '"data":"G');
    const foreign = (await chunksAt(topics, 5)).map((text) => {
      const chunk = decodeChunk(text, 0)!;
      return encodeChunk({ ...chunk, snapshot: { ...chunk.snapshot, logId: 'other' } });
    });
    const partial = (await chunksAt(topics, 3)).slice(0, -1);
    await topics.append('snapshots', [...(await chunksAt(topics, 2)), ...partial, ...damaged, ...foreign]);
    expect(await restart()).toEqual({
      from: 2,
      warnings: [
        'a chunk is damaged',
        'the one at index 3 is not whole',
        'the one at index 4 is not whole',
        'it is of another log, other',
      ],
    });
  });

  test("two writers' chunks may interleave and repeat", async () => {
    const { log, topics, restart } = await start();
    await grow(log, 5, BULKY);
    const [older, newer] = [await chunksAt(topics, 3), await chunksAt(topics, 4)];
    expect(older.length).toBeGreaterThan(2);
    await topics.append(
      'snapshots',
      newer.flatMap((chunk, at) => [chunk, ...older.slice(at, at + 1), chunk]),
    );
    expect(await snapshotIndexes(log)).toEqual([4, 3]);
    expect(await restart()).toEqual({ from: 4, warnings: [] });
  });

  test('a chunk of an unknown version stops a start', async () => {
    const { topics, restart } = await start();
    await topics.append('snapshots', ['{"type":"snapshot-chunk","v":2}']);
    await expect(restart()).rejects.toThrow(/offset 0 of the snapshots topic has version 2/);
  });

  test('so does a line of an unknown version', async () => {
    const { log, topics, restart } = await start();
    await grow(log, 1);
    const chunk = decodeChunk((await chunksAt(topics, 1))[0]!, 0)!;
    const data = await pack(Buffer.from('{"type":"position","v":7}\n'));
    await topics.append('snapshots', [encodeChunk({ ...chunk, data })]);
    await expect(restart()).rejects.toThrow(/offset 0 of the snapshots topic.*version 7/);
  });

  test.each([
    ['shorter', { offset: 9 }],
    ['different', { lastChecksum: 1 }],
  ])('history that is %s than a snapshot remembers stops a start', async (_, remembered) => {
    const { log, topics, restart } = await start();
    await grow(log, 2);
    const chunk = decodeChunk((await chunksAt(topics, 2))[0]!, 0)!;
    await topics.append('snapshots', [encodeChunk({ ...chunk, snapshot: { ...chunk.snapshot, ...remembered } })]);
    await expect(restart()).rejects.toThrow('restored from an older copy');
  });

  test.each([
    [0, 0],
    [2, 0],
    [3, 3],
    [7, 6],
  ])('a replay up to index %i starts at %i, and goes on into new commits', async (upToIndex, from) => {
    const { log, topics } = await start();
    await grow(log, 8);
    await topics.append('snapshots', [...(await chunksAt(topics, 3)), ...(await chunksAt(topics, 6))]);
    const { state, batches } = await log.replay(upToIndex);
    expect(state.position.index).toBe(from);
    const indexes: number[] = [];
    for await (const batch of batches) {
      indexes.push(...batch.map(({ commit }) => commit.index));
      expect(state.position.index).toBe(indexes.at(-1));
      if (state.position.index === 9) break;
      if (state.position.index === 8) await grow(log, 1);
    }
    expect(indexes).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].slice(from));
    expect(linesOf(state)).toEqual(linesOf(log.state));
  });
}
