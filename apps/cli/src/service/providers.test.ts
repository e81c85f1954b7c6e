import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { stopAllTasks } from '#apps/agent';
import { ProcessProvider, suspendMachines } from '#apps/provisioner';
import { checkout } from '../../../../test/support/drover-process.js';
import { commandLinesWith } from '../../../../test/support/processes.js';
import { until } from '../../../../test/support/until.js';
import { freePort } from '../dev/ports.js';
import { endProcess, identify } from '../dev/process-identity.js';

const system = {
  drover: [process.execPath, `${checkout}bin/drover.js`],
  identify,
  kill: (identity) => endProcess(identity, 'SIGKILL'),
  stopAllTasks,
};

const order = {
  ID: 'm1',
  Name: '-m1',
  Pool: 'blue',
  NodePool: 'web',
  Datacenter: 'dc1',
  Resources: { CPU: 100, MemoryMB: 100, DiskMB: 100 },
  JoinAddresses: [],
};

let directory, addresses, provider;
beforeEach(async () => {
  directory = mkdtempSync(join(tmpdir(), 'drover-members-'));
  addresses = [`http://127.0.0.1:${await freePort()}`];
});
afterEach(async () => {
  await provider?.close();
  await suspendMachines(directory, system);
  rmSync(directory, { recursive: true });
});

async function reopen() {
  await provider?.close();
  provider = await ProcessProvider.open({ directory, addresses, system, signal: new AbortController().signal });
}

const pids = () => commandLinesWith(`--data-dir=${directory}`).map(({ pid }) => pid);
const untilStarted = () => until(() => existsSync(join(directory, 'm1/agent/node.json')));

/** Runs `code` in a process of its own, with the built providers, and waits for it to kill itself. */
async function dieWhile(code) {
  const source = `
    import { CommandProvider, ProcessProvider } from '#apps/provisioner';
    import { localSystem, openProvidersFor } from './dist/apps/cli/src/service/providers.js';
    const { order, ...options } = { ...JSON.parse(process.env.GIVEN), signal: new AbortController().signal };
    const die = () => process.kill(process.pid, 'SIGKILL');
    ${code}`;
  const env = { ...process.env, GIVEN: JSON.stringify({ order, directory, addresses }) };
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], { cwd: checkout, env, stdio: 'ignore' });
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
}

test('a member has one agent however often it is created, also by a later provisioner', async () => {
  await dieWhile('await (await ProcessProvider.open({ ...options, system: localSystem })).create(order); die();');
  await untilStarted();
  const before = pids();
  await reopen();
  await Promise.all([provider.create(order), provider.create(order)]);
  expect([before.length, pids(), await provider.list()]).toEqual([1, before, ['m1']]);
});

test("a member's agent gets the driver flags", async () => {
  await dieWhile(`
    const flags = { address: options.addresses, processDir: options.directory, rawExec: false, exec: false, docker: false };
    await (await openProvidersFor({ signal: options.signal, keep() {} }, flags)).process.create(order);
    die();`);
  const lines = () => readFileSync(join(directory, 'm1/agent.log'), 'utf8').split('\n').slice(0, -1);
  const line = await until(() => lines().find((each) => each.includes('Looked for drivers')));
  expect(JSON.parse(line).drivers).toEqual([]);
});

test('a create that is killed before it has recorded its process starts no agent', async () => {
  await dieWhile(
    'await (await ProcessProvider.open({ ...options, system: { ...localSystem, identify: die } })).create(order);',
  );
  await until(() => pids().length === 0);
  await reopen();
  expect([await provider.list(), existsSync(join(directory, 'm1/agent'))]).toEqual([[], false]);
  await provider.delete('m1');
  expect(readdirSync(directory)).toEqual(['.lock']);
});

test.each([
  ['SIGKILL', []],
  ['SIGSTOP', ['m1']],
])('after %s the listing is %j, and a delete leaves nothing', async (signal, listed) => {
  await reopen();
  await provider.create(order);
  await untilStarted();
  process.kill(pids()[0], signal);
  await until(async () => (await provider.list()).length === listed.length);

  await provider.delete('m1');
  await provider.delete('m1');
  expect([pids(), await provider.list(), readdirSync(directory)]).toEqual([[], [], ['.lock']]);
});

test('a suspended member comes back, and a dead one does not', async () => {
  await reopen();
  await provider.create({ ...order, ID: 'dead' });
  await system.kill(identify(await until(() => pids()[0])));
  await provider.create(order);
  await suspendMachines(directory, system);
  expect(pids()).toEqual([]);
  await reopen();
  expect(await provider.list()).toEqual(['m1']);
});

test('a script does not outlive a provisioner that is killed, since nothing would time it out', async () => {
  const script = join(directory, 'script');
  writeFileSync(script, '#!/bin/sh\nread -r order\nkill -9 $PPID\nwhile :; do sleep 1; done\n', { mode: 0o755 });
  await dieWhile(`
    const scripts = { create: options.directory + '/script' };
    await new CommandProvider({ ...options, scripts, timeoutMs: 600000 }).create(order);`);
  await until(() => commandLinesWith(script).length === 0);
});
