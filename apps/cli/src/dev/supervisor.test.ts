import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { until } from '../../../../test/support/until.js';
import { Lifetime } from '../service/lifetime.js';
import { identify } from './process-identity.js';
import { Supervisor } from './supervisor.js';

let directory, lifetime, supervisor, pids;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'drover-supervisor-'));
  lifetime = new Lifetime();
  pids = [];
  supervisor = new Supervisor({ lifetime, say: () => undefined, onPid: (_name, pid) => pid && pids.push(pid) });
});

afterEach(async () => {
  lifetime.end();
  await supervisor.stop(['child']);
  rmSync(directory, { recursive: true });
});

const start = (script, command = process.execPath) =>
  supervisor.start({
    name: 'child',
    command,
    args: ['-e', script],
    logFile: join(directory, 'child.log'),
    stopSignal: 'SIGTERM',
  });

test('a child comes back however often it is killed, and not after the end', async () => {
  await start('process.send({ type: "ready" }); setInterval(() => {}, 1000)');
  for (let kills = 1; kills <= 6; kills++) {
    process.kill(pids.at(-1), 'SIGKILL');
    await until(() => pids.length > kills);
  }
  lifetime.end();
  await supervisor.stop(['child']);
  expect(lifetime.fault).toBeUndefined();
  expect(pids.filter((pid) => identify(pid))).toEqual([]);
});

test('a child that keeps failing ends everything, with its own message', async () => {
  const script = 'console.log("noise"); process.send({ type: "failed", message: "No room." }, () => process.exit(1))';
  await expect(start(script)).rejects.toThrow('child exited with code 1: No room.\nGave up after 5 tries.');
  expect(pids).toHaveLength(5);
  expect(lifetime.fault.message).toContain('No room.');
});

test('a child that reports nothing is quoted from the output of its last try', async () => {
  await expect(start('console.error("Bad disk."); process.exit(3)')).rejects.toThrow('code 3: Bad disk.\nGave up');
});

test('a program that cannot be run is named', async () => {
  await expect(start('', join(directory, 'missing'))).rejects.toThrow(/could not be run: .*missing ENOENT/);
});
