import { open, readdir, readFile, rm, stat, truncate, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { describe, expect, jest, test } from '@jest/globals';
import { LogDamaged, RecordsLost } from '../errors.js';
import {
  afterThisTest,
  closedAfterwards,
  readAll,
  recordingLogger,
  scratchDirectory,
  take,
  until,
} from '../testing/support.js';
import { deferred } from '../waiting.js';
import { openFileTopics } from './file-topics.js';
import { encodeFrame, encodeSegmentHeader } from './format.js';
import { SEGMENTS_CHECKED_AT_START } from './inspect.js';
import { MEMORY_TOPIC_LIMITS } from './memory-topic.js';
import { segmentPath } from './segment.js';

const ONE_APPEND_A_SEGMENT = 1;

/** A closed log that was given `values` one at a time. */
async function logOf(values: string[], segmentBytes?: number) {
  const directory = await scratchDirectory();
  const topics = await openFileTopics(directory, undefined, segmentBytes);
  for (const value of values) await topics.append('events', [value]);
  await topics.close();
  return { directory, segment: (base: number) => segmentPath(join(directory, 'events'), base) };
}

async function reopened(directory: string): Promise<string[]> {
  const topics = await openFileTopics(directory);
  return readAll(topics, 'events').finally(() => topics.close());
}

async function filesIn(directory: string): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const name of await readdir(directory, { recursive: true })) {
    if ((await stat(join(directory, name))).isFile()) files[name] = await readFile(join(directory, name), 'hex');
  }
  return files;
}

async function expectRefused(directory: string, message: string): Promise<void> {
  const before = await filesIn(directory);
  await expect(openFileTopics(directory)).rejects.toThrow(message);
  expect(await filesIn(directory)).toEqual(before);
}

function flipped(bytes: Buffer, position: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[position]! ^= 0x10;
  return copy;
}

async function fileHandles(): Promise<FileHandle> {
  const handle = await open(process.execPath);
  await handle.close();
  afterThisTest(() => jest.restoreAllMocks());
  return Object.getPrototypeOf(handle);
}

test('the format of version 1 stays as it is', async () => {
  const { segment } = await logOf(['hi']);
  expect(await readFile(segment(0), 'hex')).toBe(
    '44524f5645524c47000000010000000000000000311e05bb00000002d8932aacb35c383d6869',
  );
});

describe('a torn tail', () => {
  test.each([Buffer.from('{"type":"commit","index":9,"eve'), Buffer.alloc(5000, 0xff)])(
    'of stale bytes is cut (%#)',
    async (stale) => {
      const { directory, segment } = await logOf(['kept']);
      const whole = await readFile(segment(0));
      await writeFile(segment(0), Buffer.concat([whole, stale]));
      expect(await reopened(directory)).toEqual(['kept']);
      expect(await readFile(segment(0))).toEqual(whole);
    },
  );

  test.each(['ends early', 'is zeros'])('that %s, of any length, is cut with a warning', async (kind) => {
    const { directory, segment } = await logOf(['kept']);
    const [whole, frame] = [await readFile(segment(0)), encodeFrame('never finished')];
    for (let length = 1; length < frame.length; length++) {
      const torn = kind === 'is zeros' ? Buffer.from(frame).fill(0, length - 1) : frame.subarray(0, length);
      await writeFile(segment(0), Buffer.concat([whole, torn]));
      const { logger, lines } = recordingLogger();
      const topics = await openFileTopics(directory, logger);
      await topics.append('events', ['x']);
      await topics.close();
      expect(lines).toMatchObject([{ level: 40, file: segment(0), position: whole.length, tornBytes: torn.length }]);
      expect(await readFile(segment(0))).toEqual(Buffer.concat([whole, encodeFrame('x')]));
    }
  });

  test('is damage in a segment that is not the last', async () => {
    const { directory, segment } = await logOf(['one', 'two'], ONE_APPEND_A_SEGMENT);
    await truncate(segment(0), 30);
    await expectRefused(directory, `${segment(0)} is damaged at byte 24`);
    await truncate(segment(0), 24);
    await expectRefused(directory, 'it ends at offset 0, and the next begins at 1');
  });

  test('is left alone while anything else is damaged', async () => {
    const { directory, segment } = await logOf(['one']);
    await truncate(segment(0), 30);
    await writeFile(join(directory, 'snapshots', 'manifest.json'), '{');
    await expectRefused(directory, 'manifest.json is damaged');
  });
});

describe('damage stops the start and changes nothing', () => {
  test('in any byte, be it a length or the last record', async () => {
    const { directory, segment } = await logOf(['one', 'two', 'end']);
    const whole = await readFile(segment(0));
    for (let position = 0; position < whole.length; position++) {
      await writeFile(segment(0), flipped(whole, position));
      const start = [0, 24, 39, 54].findLast((edge) => edge <= position);
      await expectRefused(directory, `${segment(0)} is damaged at byte ${start}:`);
    }
  });

  test('when stale bytes cover a whole record, and another follows', async () => {
    const { directory, segment } = await logOf(['one', 'two', 'end']);
    await writeFile(segment(0), (await readFile(segment(0))).fill(0xff, 39, 54));
    await expectRefused(directory, `${segment(0)} is damaged at byte 39:`);
  });

  test.each([0, 1, 2])('when segment %i of three is missing', async (base) => {
    const { directory, segment } = await logOf(['one', 'two', 'end'], ONE_APPEND_A_SEGMENT);
    await rm(segment(base));
    await expectRefused(directory, `${segment(base)} is missing`);
  });

  test.each(['events/manifest.json', 'events'])('when %s is missing', async (name) => {
    const { directory } = await logOf(['one']);
    await rm(join(directory, name), { recursive: true });
    await expectRefused(directory, `${name} is missing`);
  });

  test('when a segment has a later format', async () => {
    const { directory, segment } = await logOf(['one']);
    const bytes = await readFile(segment(0));
    bytes.writeUInt32BE(2, 8);
    bytes.writeUInt32BE(crc32(bytes.subarray(0, 20)), 20);
    await writeFile(segment(0), bytes);
    await expectRefused(directory, 'has format version 2');
  });
});

test('a start and a seek do not read old history, whose damage stops only its reader', async () => {
  const values = Array.from({ length: SEGMENTS_CHECKED_AT_START + 2 }, (_, at) => `record ${at}`);
  const { directory, segment } = await logOf(values, ONE_APPEND_A_SEGMENT);
  await writeFile(segment(0), flipped(await readFile(segment(0)), 40));
  const topics = closedAfterwards(await openFileTopics(directory));
  expect(await take(await topics.follow('events', 1), values.length - 1)).toEqual(values.slice(1));
  await expect(readAll(topics, 'events')).rejects.toThrow(LogDamaged);
});

test('a crash while starting a segment loses nothing', async () => {
  const { directory, segment } = await logOf(['one']);
  await writeFile(segment(1), encodeSegmentHeader(1));
  const topics = await openFileTopics(directory);
  await topics.append('events', ['two']);
  await topics.close();
  expect(await reopened(directory)).toEqual(['one', 'two']);
});

test('dropping records frees their files', async () => {
  const directory = await scratchDirectory();
  const topics = closedAfterwards(await openFileTopics(directory, undefined, ONE_APPEND_A_SEGMENT));
  for (const value of 'abc') await topics.append('snapshots', [value]);
  await topics.dropBefore('snapshots', 2);
  expect((await readdir(join(directory, 'snapshots'))).sort()).toEqual([
    '00000000000000000002.segment',
    'manifest.json',
  ]);
});

test('nothing shows before its fsync, and the appends that wait share the next', async () => {
  const topics = closedAfterwards(await openFileTopics(await scratchDirectory()));
  const disk = deferred();
  const sync = jest.spyOn(await fileHandles(), 'datasync').mockReturnValueOnce(disk.promise);
  const appends = ['a', 'b', 'c', 'd'].map((value) => topics.append('events', [value]));
  await until(() => sync.mock.calls.length === 1);
  expect(await topics.endOffset('events')).toBe(0);
  disk.resolve();
  await Promise.all(appends);
  expect(sync).toHaveBeenCalledTimes(2);
});

test.each(['write', 'fsync', 'fsync and the repair'])('a failed %s leaves no half record', async (failing) => {
  const { directory, segment } = await logOf(['before']);
  const topics = await openFileTopics(directory);
  const handles = await fileHandles();
  const full = new Error('ENOSPC: no space left on device');
  if (failing === 'write') {
    jest.spyOn(handles, 'write').mockImplementationOnce(async () => {
      await writeFile(segment(0), 'half of a long record that did not fit', { flag: 'a' });
      throw full;
    });
  } else {
    jest.spyOn(handles, 'datasync').mockRejectedValueOnce(full);
    if (failing !== 'fsync') jest.spyOn(handles, 'truncate').mockRejectedValueOnce(full);
  }
  await expect(topics.append('events', ['a long record that did not fit'])).rejects.toThrow(`${segment(0)}: ENOSPC`);
  await topics.append('events', ['after']);
  await topics.close();
  expect(await readFile(segment(0))).toEqual(
    Buffer.concat([encodeSegmentHeader(0), ...['before', 'after'].map(encodeFrame)]),
  );
});

test('commands are kept in bounded memory, and a reader that falls behind is told', async () => {
  const topics = closedAfterwards(await openFileTopics(await scratchDirectory()));
  const slow = await topics.follow('commands', 'end');
  await topics.append('commands', Array(MEMORY_TOPIC_LIMITS.records + 5).fill('x'));
  expect(await topics.firstOffset('commands')).toBe(5);
  await expect(take(slow, 1)).rejects.toThrow(RecordsLost);
});

test('an open log locks its directory, however long its path', async () => {
  const directory = join(await scratchDirectory(), 'long'.repeat(50));
  const first = await openFileTopics(directory);
  await expect(openFileTopics(directory)).rejects.toThrow(`is in use by another Drover (pid ${process.pid})`);
  await first.close();
  expect(await closedAfterwards(await openFileTopics(directory)).endOffset('events')).toBe(0);
});
