import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { readDevState } from '../../apps/cli/src/dev/record.js';
import { until } from '../support/until.js';
import { Client } from './client.js';
import { jobOf } from './jobs.js';
import { Process } from './process.js';
import { drover } from './rig.js';
import { Tasks } from './tasks.js';

const root = mkdtempSync(join(tmpdir(), 'drover-full-'));
const disk = join(root, 'disk');
const tasks = new Tasks(root);
let dev: Process | undefined;

afterAll(async () => {
  await dev?.stop();
  tasks.end();
  rmSync(root, { recursive: true, force: true });
});

test('on a full disk the embedded stack answers no write and stops no task, and goes on once there is room', async () => {
  const port = await freePort();
  const client = new Client([`http://127.0.0.1:${port}`]);
  const { command, args, env } = drover(['dev', `--data-dir=${disk}/dev`, `--port=${port}`, '--nodes=1']);
  const mount = ['--mount', 'sh', '-c', 'mount -t tmpfs -o size=160m tmpfs "$0" && exec "$@"', disk];
  const isReady = async () => (await client.ask('GET', 'status/leader')).status === 200;
  const logFile = join(root, 'dev.log');
  mkdirSync(disk);
  dev = new Process({
    name: 'dev',
    command: 'unshare',
    args: [...mount, command, ...args],
    env,
    logFile,
    stopSignal: 'SIGTERM',
    isReady,
  });
  await dev.start();
  const inside = `/proc/${dev.pid}/root${disk}`;
  await until(() => readDevState(`${inside}/dev`).ready);
  const run = (id: string) => client.json('PUT', 'jobs', { Job: jobOf({ id, count: 1, config: tasks.config }) });
  await run('before');
  const [task] = await until(() => tasks.living.length > 0 && tasks.living);

  expect(() => writeFileSync(`${inside}/ballast`, Buffer.alloc(160 * 1024 * 1024))).toThrow('ENOSPC');
  const large = { ...jobOf({ id: 'during', count: 0, config: tasks.config }), Meta: { text: 'x'.repeat(100_000) } };
  let isAnswered = false;
  const during = client.ask('PUT', 'jobs', { Job: large }).finally(() => (isAnswered = true));
  // The database may find the disk full before the log does.
  await until(async () => {
    const health = await client.ask('GET', 'status/leader');
    expect(health).toMatchObject({ status: 503, text: expect.stringMatching(/Cannot write to .*ENOSPC/) });
    return true;
  });
  expect(await client.ask('PUT', 'namespace/refused', { Name: 'refused' })).toMatchObject({ status: 503 });
  expect(isAnswered && (await during).status).not.toBe(200);

  rmSync(`${inside}/ballast`);
  await until(() => run('after'));
  await until(() => tasks.living.length === 2);
  await until(() => client.json('GET', 'job/during'));
  expect(tasks.living[0]).toEqual(task);
  expect(await client.json('GET', 'operator/verify')).toMatchObject({ Differences: [] });
  expect(dev.crashes).toEqual([]);
});
