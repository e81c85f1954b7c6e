import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { transformFile } from '@swc/core';
import { afterThisTest, closedAfterwards, scratchDirectory } from '../testing/support.js';
import { openFileTopics } from './file-topics.js';
import { lockDirectory } from './lock.js';

test('an open log locks its directory, however long its path', async () => {
  const directory = join(await scratchDirectory(), 'long'.repeat(50));
  const first = await openFileTopics(directory);
  await expect(openFileTopics(directory)).rejects.toThrow(`is in use by another Drover (pid ${process.pid})`);
  await first.close();
  expect(await closedAfterwards(await openFileTopics(directory)).endOffset('events')).toBe(0);
});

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
  afterThisTest(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');

  holder.kill('SIGSTOP');
  await expect(lockDirectory(directory)).rejects.toThrow(`(pid ${holder.pid})`);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  const unlock = await lockDirectory(directory);
  await unlock();
  expect(await readdir(join(directory, '.lock'))).toEqual([]);
});
