import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, expect, test } from '@jest/globals';
import { transformFile } from '@swc/core';
import { lockDirectory } from './lock.js';

const cleanUps: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanUps.splice(0).map(async (cleanUp) => cleanUp())));

async function scratchDirectory(): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), 'drover-lock-test-'));
  cleanUps.push(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

test('of those who ask at once, only one gets the lock', async () => {
  const directory = await scratchDirectory();
  const tries = await Promise.allSettled([1, 2, 3, 4].map(() => lockDirectory(directory)));
  const winners = tries.filter((outcome) => outcome.status === 'fulfilled');
  for (const { value: unlock } of winners) await unlock();
  expect(winners).toHaveLength(1);
});

test('a paused holder keeps the lock, and a killed one does not', async () => {
  const directory = await scratchDirectory();
  const { code } = await transformFile(fileURLToPath(new URL('lock.ts', import.meta.url)), {
    jsc: { target: 'es2022', parser: { syntax: 'typescript' } },
  });
  const hold = `${code}; await lockDirectory(process.argv[1]); console.log('held'); process.stdin.resume();`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', hold, directory]);
  cleanUps.push(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');

  holder.kill('SIGSTOP');
  await expect(lockDirectory(directory)).rejects.toThrow(`(pid ${holder.pid})`);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  const unlock = await lockDirectory(directory);
  await unlock();
  expect(await readdir(join(directory, '.lock'))).toEqual([]);
});
