import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { LogStart } from '#libs/client';
import { readLog } from './read-log.js';

let log: string;
beforeEach(() => {
  log = join(mkdtempSync(join(tmpdir(), 'drover-log-')), 't.stdout');
  Object.entries({ 9: 'abc', 10: '', 11: 'def', '1.stdout.0': 'another task' }).forEach(([index, text]) =>
    writeFileSync(`${log}.${index}`, text),
  );
});
afterEach(() => rmSync(dirname(log), { recursive: true }));

async function readToEnd(from: LogStart): Promise<string> {
  const { data, next } = await readLog(log, from, false);
  return data.length === 0 ? '' : data.toString() + (await readToEnd(next));
}

test.each([
  ['start', 0, 'abcdef'],
  ['start', 4, 'ef'],
  ['start', 99, ''],
  ['end', 4, 'cdef'],
  ['end', 99, 'abcdef'],
  ['end', 0, 'def'],
] as const)('from the %s with offset %i it reads %j', async (origin, offset, text) => {
  expect(await readToEnd({ origin, offset })).toBe(text);
});

test('a reader finishes its file before it moves to the next', async () => {
  appendFileSync(`${log}.11`, 'g');
  writeFileSync(`${log}.12`, 'h');
  expect(await readToEnd({ file: 11, offset: 3 })).toBe('gh');
});

test('a reader whose file was rotated away goes on with the oldest that is left', async () => {
  expect(await readToEnd({ file: 2, offset: 50 })).toBe('abcdef');
});
