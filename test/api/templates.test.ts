// A real API, agent and tasks. The API never has a database, as templates must do without one.
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { startAgent, stopAllTasks, type RunningAgent } from '#apps/agent';
import { until } from '../support/until.js';
import { Api } from './testing/api.js';
import { logger, Region, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const KEY = 'k'.repeat(32);
const LOOP = 'while :; do sleep 0.1; done';
const deadDatabase = createServer((socket) => socket.destroy());
let region: Region;
let api: Api;
let agent: RunningAgent;

const dataDir = () => join(region.directory, 'node');

async function startApi(variablesKey = KEY) {
  const url = `postgres://drover@127.0.0.1:${(deadDatabase.address() as AddressInfo).port}/drover`;
  api = await Api.listen(region, { url }, {
    variablesKeys: () => [variablesKey],
    port: api?.running.port ?? 0,
  } as object);
}

async function startNode() {
  const node = { name: 'one', nodePool: 'default', datacenter: 'dc1', cpuMhz: 10_000, memoryMiB: 10_000 };
  const addresses = [`http://127.0.0.1:${api.running.port}`];
  agent = await startAgent({
    ...node,
    diskMiB: 99_000,
    addresses,
    dataDir: dataDir(),
    rawExec: true,
    version: '1',
    logger,
  });
}

beforeAll(async () => {
  await once(deadDatabase.listen(0, '127.0.0.1'), 'listening');
  region = await Region.start();
  await startApi();
  await startNode();
});

afterAll(async () => {
  await agent.stop();
  await stopAllTasks(dataDir());
  await api.running.stop();
  await region.stop();
  deadDatabase.close();
});

const put = (path: string, Items: object) => api.put(`var/${path}`, { Items });

/** A job of one task that runs `script`. */
async function run(ID: string, templates: object[], script = LOOP, fields: object = {}) {
  const Templates = templates.map((template) => ({ DestPath: 'local/out', Splay: 0, ...template }));
  const Config = { command: '/bin/sh', args: ['-c', script] };
  const Tasks = [
    { Name: 'main', Driver: 'raw_exec', Config, Templates, Resources: { CPU: 10, MemoryMB: 10 }, ...fields },
  ];
  await region.run({ ID, TaskGroups: [{ Name: 'web', Tasks, ReschedulePolicy: { Attempts: 0, Unlimited: false } }] });
  const { id } = await until(() => region.log.state.allocations.all().find(({ jobId }) => jobId === ID));
  const path = (name: string) => join(dataDir(), 'alloc', id, 'main', name);
  const read = (name = 'local/out') => (existsSync(path(name)) ? readFileSync(path(name), 'utf8') : undefined);
  const state = () => region.log.state.allocations.get(id)!.tasks[0];
  const events = () => state().events.map(({ type, message }) => `${type}: ${message}`);
  const failing = (check: () => void) => until(() => (check(), true), { timeoutMs: 60_000 });
  return {
    path,
    read,
    state,
    events,
    holds: (text: string, name?: string) => failing(() => expect(read(name)).toBe(text)),
    shows: (event: RegExp) => failing(() => expect(events()).toContainEqual(expect.stringMatching(event))),
  };
}

const reading = (path: string) => `{{ with nomadVar "${path}" }}{{ .x }}{{ end }}`;

test.concurrent('a missing variable holds the task, and a change restarts it with its new environment', async () => {
  const template = { EmbeddedTmpl: `X=${reading('nomad/jobs/env')}`, DestPath: '${NOMAD_SECRETS_DIR}/env' };
  const task = await run('env', [{ ...template, Envvars: true, Perms: '600' }], `echo $X >> seen; ${LOOP}`);
  await task.shows(/^Template: Missing: nomad.var.block\(nomad\/jobs\/env@default\)/);
  expect(task.state().state).toBe('pending');

  await put('nomad/jobs/env', { x: 'one' });
  await task.holds('one\n', 'seen');
  expect(statSync(task.path('secrets/env')).mode & 0o777).toBe(0o600);
  await put('nomad/jobs/env', { x: 'two' });
  await task.holds('one\ntwo\n', 'seen');
  await task.shows(/^Restart Signaled: Template/);
});

test.concurrent('a change signals, runs a script, or only writes; `once` stays', async () => {
  await put('modes', { x: '1' });
  const ChangeScript = { Command: '/bin/sh', Args: ['-c', 'cat local/c > scripted'], Timeout: 60e9 };
  const templates = [
    { DestPath: 'local/a', Once: true },
    { DestPath: 'local/b', ChangeMode: 'signal', ChangeSignal: 'SIGUSR1' },
    { DestPath: 'local/c', ChangeMode: 'script', ChangeScript },
    { DestPath: '../alloc/d', ChangeMode: 'noop', Wait: { Min: 1e8, Max: 1e9 } },
  ].map((template) => ({ EmbeddedTmpl: reading('modes'), ...template }));
  const task = await run('modes', templates, `trap 'cat local/b > signalled' USR1; echo > up; ${LOOP}`);
  await task.holds('\n', 'up');

  await put('modes', { x: '2' });
  for (const name of ['signalled', 'scripted', '../alloc/d']) await task.holds('2', name);
  expect([task.read('local/a'), task.state().restarts]).toEqual(['1', 0]);
});

test.concurrent('services and keys are followed', async () => {
  const EmbeddedTmpl = '{{ range service "db" }}{{ .Node }}:{{ .Port }}{{ end }} {{ keyOrDefault "app/a.yml" "-" }}';
  const task = await run('proxy', [{ EmbeddedTmpl, ChangeMode: 'noop' }]);
  await task.holds(' -');
  await run('db', [], LOOP, { Services: [{ Name: 'db', PortLabel: '5432', AddressMode: 'driver' }] });
  await task.holds('one:5432 -');
  await put('consul/app', { 'a.yml': 'v', other: '' });
  await task.holds('one:5432 v');
  await region.purge('db');
  await task.holds(' v');
});

test.concurrent('a template reads the files of others, as its source or by name', async () => {
  const task = await run('files', [
    { EmbeddedTmpl: '<{{ file "local/second" }}>' },
    { EmbeddedTmpl: '{{ env "NOMAD_JOB_ID" }}', DestPath: '/local/first', LeftDelim: '[[', RightDelim: ']]' },
    { SourcePath: 'local/first', DestPath: 'local/second' },
  ]);
  await task.holds('<files>');
});

test.concurrent.each([
  ['thief', { EmbeddedTmpl: reading('nomad/jobs/env') }, /line 1: nomadVar: Permission denied/],
  ['escaper', { EmbeddedTmpl: '{{ file "../../../state/node.json" }}' }, /escapes the allocation/],
  ['broken', { EmbeddedTmpl: '\n{{ divide 0 1 }}' }, /local\/out: line 2: divide: division by zero/],
])('the %s fails, and its event says why', async (name, template, cause) => {
  const task = await run(name, [template]);
  await task.shows(cause);
  await until(() => task.state().failed);
  expect(task.read()).toBeUndefined();
});

test("a task is undisturbed by its agent's restart, an absent API and a wrong key, and then follows again", async () => {
  await put('calm', { x: 'one' });
  const EmbeddedTmpl = `X=${reading('calm')}\nRANDOM_ID={{ sprig_uuidv4 }}`;
  const task = await run('calm', [{ EmbeddedTmpl, Envvars: true }], `echo $X >> seen; ${LOOP}`);
  await task.holds('one\n', 'seen');
  await task.shows(/^Started/);
  const first = task.read();

  await agent.stop();
  await api.running.stop();
  await startNode();
  await startApi('w'.repeat(32));
  await task.shows(/^Template: Missing: .*encrypted with the key/);
  await api.running.stop();
  await startApi();
  // By the time that a new job has run, the agent has heard about the old one's variable too.
  await (await run('witness', [{ EmbeddedTmpl: reading('calm') }])).shows(/^Started/);
  expect([task.read(), task.state().restarts]).toEqual([first, 0]);

  await agent.stop();
  await put('calm', { x: 'two' });
  await startNode();
  await task.holds('one\ntwo\n', 'seen');
});
