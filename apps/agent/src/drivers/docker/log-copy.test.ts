import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { RunFiles } from '../../process/run-files.js';
import { LogCopy } from './log-copy.js';

let directory: string;
beforeEach(() => void (directory = mkdtempSync(`${tmpdir()}/drover-copy-`)));
afterEach(() => rmSync(directory, { recursive: true }));

const newCopy = () => new LogCopy({ files: new RunFiles(directory), logPrefix: `${directory}/t` }, false);
const read = (name: string) => readFileSync(`${directory}/${name}`, 'utf8');
const frame = (nanos: number, text: string, stream: 'stdout' | 'stderr' = 'stdout') => ({
  stream,
  data: Buffer.from(`2026-01-01T00:00:00.${String(nanos).padStart(9, '0')}Z ${text}`),
});
const LOG = [
  frame(1, 'a\n'),
  frame(3, 'lo'),
  frame(2, 'e\n', 'stderr'),
  frame(3, 'ng'),
  frame(3, '\n'),
  frame(4, 'z\n'),
];

test.each(LOG.map((_, index) => index))(
  'an agent that died after %i messages, and in the next, repeats none',
  (count) => {
    writeFileSync(`${directory}/t.stdout.0`, 'earlier run\n');
    newCopy().take(LOG.slice(0, count));
    appendFileSync(`${directory}/t.${LOG[count]!.stream}.0`, LOG[count]!.data.subarray(31, 32));
    newCopy().take(LOG.slice(0, 1));
    newCopy().take(LOG);
    newCopy().take(LOG);
    expect([read('t.stdout.0'), read('t.stderr.0')]).toEqual(['earlier run\na\nlong\nz\n', 'e\n']);
  },
);

test('old files go, and a link in the place of a log is not followed', () => {
  writeFileSync(`${directory}/limits`, '4 2\n');
  writeFileSync(`${directory}/kept`, '');
  symlinkSync('kept', `${directory}/t.stderr.0`);
  newCopy().take([...[1, 2, 3, 4, 5].map((n) => frame(n, `${n}\n`)), frame(6, '', 'stderr'), frame(7, 'x', 'stderr')]);
  expect(readdirSync(directory).filter((name) => name.includes('stdout'))).toEqual(['t.stdout.1', 't.stdout.2']);
  expect([read('t.stdout.1'), read('t.stdout.2'), read('kept')]).toEqual(['3\n4\n', '5\n', '']);
});
