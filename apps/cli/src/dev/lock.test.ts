import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { lockDirectory } from './lock.js';

let directory;
beforeEach(() => void (directory = mkdtempSync(join(tmpdir(), 'drover-lock-'))));
afterEach(() => rmSync(directory, { recursive: true }));

test('a locked directory is refused, naming the holder, until it is released', async () => {
  const release = await lockDirectory(directory);
  await expect(lockDirectory(directory)).rejects.toThrow(`in use by another drover dev (pid ${process.pid})`);
  release();
  await expect(lockDirectory(directory)).resolves.toEqual(expect.any(Function));
});

test("a dead holder's claim does not count, even when its pid is in use again", async () => {
  mkdirSync(join(directory, 'lock'));
  writeFileSync(join(directory, 'lock', `${process.pid}_long-ago_claim`), '');
  await expect(lockDirectory(directory)).resolves.toEqual(expect.any(Function));
});
