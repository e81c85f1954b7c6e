import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32, gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { openFileTopics } from '../files/file-topics.js';
import type { RegionLog } from '../region/region-log.js';
import { writeSnapshot } from '../snapshots/write.js';
import { grow, linesOf, openLog, replayed } from '../testing/history.js';
import { closedAfterwards, quiet, readAll, scratchDirectory, wrap } from '../testing/support.js';
import type { Topics } from '../topics/topics.js';
import { planArchive, writeArchive } from './archive.js';
import { checkArchive, restoreArchive } from './restore.js';
import { auditLog } from './verify.js';

const { signal } = new AbortController();
const emptyTopics = async (): Promise<Topics> => closedAfterwards(await openFileTopics(await scratchDirectory()));
const check = (bytes: Buffer) => checkArchive(() => Readable.from([bytes]));
const audit = (topics: Topics) =>
  auditLog(topics, { maxDifferences: 5, onCommit: async () => {}, logger: quiet, signal });

async function backedUp(description = 'é'): Promise<{ log: RegionLog; bytes: Buffer }> {
  const log = await openLog(await emptyTopics());
  await grow(log, 6, description);
  return { log, bytes: await buffer(writeArchive(log.topics, await planArchive(log), signal)) };
}

test('a restored log has the same records, id and state, and a snapshot', async () => {
  const { log, bytes } = await backedUp('é'.repeat(300_000));
  const target = await emptyTopics();
  await restoreArchive(target, await check(bytes), signal);
  expect((await readAll(target, 'events')).slice(0, -1)).toEqual(await readAll(log.topics, 'events'));
  expect(linesOf((await openLog(target)).state)).toEqual(linesOf(log.state));
  expect(await audit(target)).toMatchObject({ index: 6, snapshotIndex: 6, differences: [] });
});

test('a target that holds a log is left alone, also if it is the same one', async () => {
  const { log, bytes } = await backedUp();
  await expect(restoreArchive(log.topics, await check(bytes), signal)).rejects.toThrow('already holds a log');
  expect([await log.topics.endOffset('events'), await log.topics.endOffset('snapshots')]).toEqual([7, 0]);
});

test.each([1, 2, 3, 4])(
  'a restore that breaks off within append %i serves nobody, and can be repeated',
  async (last) => {
    const { log, bytes } = await backedUp();
    const archive = await check(bytes);
    const target = await emptyTopics();
    let appends = 0;
    const append: Topics['append'] = async (topic, values) => {
      await target.append(topic, ++appends === last ? values.slice(0, 3) : values);
      if (appends === last) throw new Error('killed');
    };
    await expect(restoreArchive(wrap(target, { append }), archive, signal)).rejects.toThrow('killed');
    await expect(openLog(wrap(target, { close: async () => {} }))).rejects.toThrow('has not finished');
    if (last > 1) {
      const other = await check((await backedUp()).bytes);
      await expect(restoreArchive(target, other, signal)).rejects.toThrow('part of another archive');
    }
    await restoreArchive(target, archive, signal);
    expect(await target.endOffset('events')).toBe(8);
    expect(linesOf((await openLog(target)).state)).toEqual(linesOf(log.state));
  },
);

const edited = (edit: (lines: string[]) => string[]) => (bytes: Buffer) =>
  gzipSync(edit(gunzipSync(bytes).toString().split('\n')).join('\n'));

function forged(line: string): string {
  const entry = JSON.parse(line);
  const text = entry.text.replace('team-2', 'team-x');
  return JSON.stringify({ ...entry, text, checksum: crc32(text) });
}

test.each([
  [
    'a changed record',
    edited((lines) => lines.with(3, lines[3]!.replace('team-2', 'team-x'))),
    'offset 2 fails its checksum',
  ],
  ['a changed record with a checksum to match', edited((lines) => lines.with(3, forged(lines[3]!))), 'as a whole'],
  ['a changed header', edited((lines) => lines.with(0, lines[0]!.replace('"test"', '"west"'))), 'as a whole'],
  ['a missing record', edited((lines) => lines.toSpliced(7, 1)), '6 of its 7 records'],
  ['no seal', edited((lines) => lines.toSpliced(8, 1)), 'cut short'],
  ['a later version', edited((lines) => lines.with(0, lines[0]!.replace('"v":1', '"v":99'))), 'version 99'],
  ['a cut end', (bytes: Buffer) => bytes.subarray(0, -10), 'not a whole gzip file'],
  ['a second one behind it', (bytes: Buffer) => Buffer.concat([bytes, bytes]), 'after its seal'],
  ['an endless line', () => gzipSync(Buffer.alloc(10_000_000, 'x')), 'longer than any record'],
])('an archive with %s is refused', async (_, tamper, reason) => {
  await expect(check(tamper((await backedUp()).bytes))).rejects.toThrow(reason);
});

test('an audit names what a snapshot has wrong', async () => {
  const { log } = await backedUp('right');
  const cursor = await replayed(log.topics, 4);
  const { namespaces } = cursor.state;
  namespaces.put({ ...namespaces.get('team-2')!, description: 'wrong' });
  await writeSnapshot(log.topics, cursor, signal);
  expect((await audit(log.topics)).differences).toEqual([
    'snapshot: namespaces "team-2": description is "wrong", and should be "right"',
  ]);
});
