import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { commandLinesWith } from '../../../../test/support/processes.js';
import { until } from '../../../../test/support/until.js';
import { CommandProvider } from './command-provider.js';

const order = {
  ID: 'm1',
  Name: 'blue-m1',
  Pool: 'blue',
  NodePool: 'web',
  Datacenter: 'dc1',
  Resources: { CPU: 1, MemoryMB: 2, DiskMB: 3 },
  JoinAddresses: ['http://127.0.0.1:2/$(false)'],
};

let directory, stopping;
beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'drover scripts-'));
  stopping = new AbortController();
});
afterEach(() => {
  stopping.abort();
  rmSync(directory, { recursive: true });
});

/** A provider that runs `body` for every call, in the test's directory. */
function running(body, timeoutMs = 120_000) {
  const script = join(directory, 'script');
  writeFileSync(script, `#!/bin/sh\ncd "\${0%/*}"\n${body}\n`, { mode: 0o755 });
  const scripts = { create: script, list: script, delete: script };
  return new CommandProvider({ scripts, timeoutMs, addresses: ['http://127.0.0.1:1'], signal: stopping.signal });
}

const written = (name) => readFileSync(join(directory, name), 'utf8');
const untilNoScriptRuns = () => until(() => commandLinesWith(directory).length === 0);
const HANG = '(touch begun; while :; do sleep 1; done) & wait';

test("a script gets the order as JSON and as variables, with the spec's addresses first", async () => {
  const provider = running('cat >input; env | grep ^DROVER_ | sort >variables');
  await provider.create(order);
  const JoinAddresses = [...order.JoinAddresses, 'http://127.0.0.1:1'];
  expect(JSON.parse(written('input'))).toEqual({ ...order, JoinAddresses });
  expect(written('variables').trim().split('\n')).toEqual([
    'DROVER_MEMBER_CPU=1',
    'DROVER_MEMBER_DATACENTER=dc1',
    'DROVER_MEMBER_DISK_MB=3',
    'DROVER_MEMBER_ID=m1',
    `DROVER_MEMBER_JOIN_ADDRESSES=${JoinAddresses.join()}`,
    'DROVER_MEMBER_MEMORY_MB=2',
    'DROVER_MEMBER_NAME=blue-m1',
    'DROVER_MEMBER_NODE_POOL=web',
    'DROVER_MEMBER_POOL=blue',
  ]);

  await provider.delete('m1');
  expect([written('input'), written('variables')]).toEqual(['{"ID":"m1"}\n', 'DROVER_MEMBER_ID=m1\n']);
});

test('a failure is explained by the end of standard error', async () => {
  const failure = running('seq 100000 >&2; echo quota exceeded >&2; exit 3').create(order);
  await expect(failure).rejects.toThrow(/^the script exited with code 3: [\d\n]{1,800}quota exceeded$/);
});

test('a script that has gone missing is named', async () => {
  const provider = running('');
  rmSync(join(directory, 'script'));
  await expect(provider.list()).rejects.toThrow(/cannot run .*script.*ENOENT/);
});

test.each([
  ['', []],
  ["printf 'a\\r\\n\\n b-1 \\na'", ['a', 'b-1']],
])('the listing of %j is %j', async (body, ids) => {
  expect(await running(body).list()).toEqual(ids);
});

test.each([
  ['echo a; echo Access denied', 'one id a line, not "Access denied"'],
  ["echo '[]'", 'one id a line'],
  ['echo a; exit 1', 'exited with code 1'],
  ['echo a; kill -9 $$', 'was killed by SIGKILL'],
  ['yes', 'printed more than'],
])('the listing of %j fails', async (body, reason) => {
  await expect(running(body).list()).rejects.toThrow(reason);
});

test('a time-out kills all that the script started', async () => {
  await expect(running(HANG, 500).create(order)).rejects.toThrow('did not finish within 0.5 s');
  await untilNoScriptRuns();
});

test('so does stopping', async () => {
  const call = running(HANG).delete('m1');
  await until(() => existsSync(join(directory, 'begun')));
  stopping.abort();
  await expect(call).rejects.toThrow('stopped along with the provisioner');
  await untilNoScriptRuns();
});

test('a create that succeeds may leave something running, and is not waited for', async () => {
  await running('(until [ -e go ]; do sleep 0.1; done; touch survived) &').create(order);
  writeFileSync(join(directory, 'go'), '');
  await until(() => existsSync(join(directory, 'survived')));
  await untilNoScriptRuns();
});
