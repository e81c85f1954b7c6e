import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, expect, test } from '@jest/globals';
import { atPlace, OutsideError, readInside, resolveInside, writeInside } from './inside.js';

const top = mkdtempSync(`${tmpdir()}/drover-inside-`);
const [root, outside] = [`${top}/root`, `${top}/outside`];
for (const path of [`${root}/web/local`, `${root}/alloc`, outside]) mkdirSync(path, { recursive: true });
writeFileSync(`${outside}/kept`, 'kept');
afterAll(() => rmSync(top, { recursive: true }));

test.each([
  ['local/a', 'web/local/a'],
  ['local/', 'web/local'],
  ['/local/a', 'web/local/a'],
  ['/etc/a', 'web/etc/a'],
  ['${NOMAD_SECRETS_DIR}/a', 'web/secrets/a'],
  ['${NOMAD_ALLOC_DIR}/a', 'alloc/a'],
  ['/alloc/data', 'alloc/data'],
  ['../alloc/a', 'alloc/a'],
  ['/data/x/alloc/a', 'alloc/a'],
])('%s is %s', (path, expected) => expect(resolveInside('/data/x', 'web', path)).toBe(expected));

test.each(['../../a', '/alloc/../../a', '/data/x/../y', 'a\0'])('%j is refused', (path) =>
  expect(() => resolveInside('/data/x', 'web', path)).toThrow(OutsideError),
);

test('links are followed only while they stay inside', async () => {
  symlinkSync('../../alloc', `${root}/web/local/near`);
  symlinkSync(`${root}/alloc`, `${root}/web/local/absolute`);
  symlinkSync(outside, `${root}/web/local/far`);
  symlinkSync('../../../outside', `${root}/web/local/up`);
  symlinkSync('loop', `${root}/web/local/loop`);
  await writeInside(root, 'web/local/near/new/file', 'text', { mode: 0o666 });
  expect(statSync(`${root}/alloc/new/file`).mode & 0o777).toBe(0o666);
  expect(String(await readInside(root, 'web/local/absolute/new/file', 4))).toBe('text');
  expect(await atPlace(root, 'web/local/near', {}, async (place) => place.realPath)).toBe('alloc');
  for (const link of ['far', 'up']) {
    await expect(writeInside(root, `web/local/${link}/x`, '', { mode: 0o644 })).rejects.toThrow(OutsideError);
    await expect(readInside(root, `web/local/${link}/kept`, 9)).rejects.toThrow(OutsideError);
  }
  await expect(readInside(root, 'web/local/loop', 9)).rejects.toThrow('too many symbolic links');
  expect(readdirSync(outside)).toEqual(['kept']);
});

test('a write replaces a link, and a read refuses a pipe or too much', async () => {
  symlinkSync(`${outside}/kept`, `${root}/web/config`);
  await writeInside(root, 'web/config', 'mine', { mode: 0o644 });
  expect(readFileSync(`${outside}/kept`, 'utf8')).toBe('kept');
  await expect(readInside(root, 'web/config', 3)).rejects.toThrow('larger than 3 bytes');
  execFileSync('mkfifo', [`${root}/web/pipe`]);
  await expect(readInside(root, 'web/pipe', 9)).rejects.toThrow('Not a regular file');
  await expect(readInside(root, 'web/none', 9)).rejects.toMatchObject({ code: 'ENOENT' });
});
