import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { isAlive, until } from '../testing/bench.js';
import { RunFiles } from './run-files.js';
import { spawnHeld } from './spawn.js';
import { psTable, systemProcessTable } from './table.js';
import { TaskProcess } from './task-process.js';

jest.setTimeout(120_000);
const never = new AbortController().signal;

describe.each([
  ["the system's own table", systemProcessTable()],
  ['ps, as on macOS', psTable()],
])('through %s', (_name, table) => {
  let directory: string;
  let spawned: TaskProcess;
  beforeEach(() => void (directory = realpathSync(mkdtempSync(join(tmpdir(), 'drover-run-')))));
  afterEach(async () => {
    await spawned.gone(0, never);
    rmSync(directory, { recursive: true });
  });

  async function hold(script: string) {
    const files = new RunFiles(join(directory, 'run'));
    const logConfig = { MaxFiles: 1, MaxFileSizeMB: 1, Disabled: false };
    files.reset();
    files.setLogLimits(logConfig);
    const held = await spawnHeld({
      launch: { command: 'sh', args: ['-c', script], environment: new Map(), workDirectory: directory },
      taskDirectory: directory,
      logPrefix: join(directory, 't'),
      logConfig,
      files,
      table,
    });
    spawned = held.process;
    return { ...held, adopted: new TaskProcess(spawned.run, spawned.files, table) };
  }

  test('a wrapper that never gets the word starts nothing', async () => {
    const { cancel, adopted } = await hold('touch ran');
    cancel();
    expect(await adopted.hasStarted(never)).toBe(false);
    expect(existsSync(join(directory, 'ran'))).toBe(false);
  });

  test('an adopted task can be signalled, and gives its exit status', async () => {
    const { release, adopted } = await hold("trap 'exit 9' INT; touch ready; while :; do sleep 0.05; done");
    release();
    await until(() => existsSync(join(directory, 'ready')));
    await adopted.signalTree('SIGINT');
    await adopted.exited(never);
    expect(adopted.files.exitStatus()).toBe(9);
  });

  test('a task whose wrapper was killed still counts as running, and can be ended', async () => {
    const { release, adopted } = await hold('exec sleep 600');
    release();
    await adopted.hasStarted(never);
    expect(await adopted.isRunning()).toBe(true);
    process.kill(adopted.run.wrapper.pid, 'SIGKILL');
    await until(async () => !(await isAlive(adopted.run.wrapper.pid)));
    expect(await adopted.isRunning()).toBe(true);
    await adopted.gone(0, never);
    expect(await isAlive(adopted.files.started()!.taskPid)).toBe(false);
  });

  test('a process that merely has the pid of an earlier wrapper is left alone', async () => {
    const { release } = await hold('exec sleep 600');
    release();
    await spawned.hasStarted(never);
    const wrapper = { ...spawned.run.wrapper, started: spawned.run.wrapper.started - 5000 };
    const earlier = new TaskProcess({ id: 'earlier', wrapper }, new RunFiles(join(directory, 'earlier')), table);
    expect(await earlier.isRunning()).toBe(false);
    await earlier.gone(0, never);
    expect(await spawned.isRunning()).toBe(true);
  });
});
