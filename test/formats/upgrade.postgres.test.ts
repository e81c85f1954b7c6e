// This process plays the next release, on the data directory of the present one. The built `drover` plays the old one.
import { readdirSync } from 'node:fs';
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { checkout, runDrover } from '../support/drover-process.js';
import { until } from '../support/until.js';
import { OLD_CLUSTER } from './given.js';

const OLD = readdirSync(join(checkout, 'test/formats')).filter((name) => name.startsWith('level-')).length;
const NEW = OLD + 1;
jest.unstable_mockModule('../../libs/domain/src/schema/level.js', () => ({ FIRST_LEVEL: 1, FORMAT_LEVEL: NEW }));
const { catalogue, encodeLogRecord, storeStatusOf } = await import('#libs/domain');
const { openFileTopics } = await import('#libs/log');
const { readRecord } = await import('../../libs/log/src/topics/read-range.js');
const { freePort } = await import('../../apps/cli/src/dev/ports.js');
const { startPostgres } = await import('../support/postgres.js');
const { LocalAgent, Services } = await import('./data/services.js');

/** Gives a kind a version of the new level, with the same fields. Returns the version that it had. */
function plantVersion(name: string, lower?: (newer: object) => object): number {
  const { history } = catalogue().find((kind) => kind.name === name)!;
  const from = history.version;
  const step = { from, level: NEW, lift: (old: object) => old, lower };
  Object.assign(history, { version: from + 1, upcasters: [...history.upcasters, step] });
  return from;
}
const poolEvent = plantVersion('event/PoolApplied', (newer) => newer);
const order = plantVersion('order/order', (newer) => newer);
plantVersion('event/PoolDeleted');

const directory = await mkdtemp(join(tmpdir(), 'drover-upgrade-'));
const agent = new LocalAgent(directory);
let postgres: Awaited<ReturnType<typeof startPostgres>>;
let api: Awaited<ReturnType<typeof Services.start>>;

async function start(): Promise<void> {
  const topics = await openFileTopics(join(directory, 'topics'));
  api = await Services.start({ topics, database: { url: postgres.url }, port: api?.port });
}

beforeAll(async () => {
  await cp(join(checkout, `test/formats/level-${OLD}/data`), directory, { recursive: true });
  postgres = await startPostgres();
  await start();
});

afterAll(async () => {
  await agent.powerOff();
  await api.stop();
  await postgres.stop();
  await rm(directory, { recursive: true, force: true });
});

interface Schema {
  FormatLevel: number;
  Versions: { Type: string; Version: number; Current: boolean; Needed: boolean; Holders: string[] }[];
}
const schema = () => api.get<Schema>('/v1/operator/schema');
const oldNeeded = async () =>
  Object.fromEntries(
    (await schema()).Versions.filter((each) => each.Needed && !each.Current).map((each) => [
      `${each.Type}@${each.Version}`,
      each.Holders,
    ]),
  );
const agentNode = () => api.log.state.nodes.all().find(({ name }) => name === 'node-1')!;

async function attempt(method: string, route: string): Promise<[number, string]> {
  const response = await api.request(`/v1/${route}`, { method });
  return [response.status, await response.text()];
}
const upgrade = () => attempt('POST', 'operator/schema/upgrade');

async function versionOfNewPoolEvent(Name: string): Promise<number> {
  const { topics } = api.log;
  const from = await topics.endOffset('events');
  await api.put(`/v1/node/pool/${Name}`, { Name });
  for (let offset = from; ; offset++) {
    const { cause, events } = JSON.parse(await readRecord(topics, 'events', offset));
    if (cause === 'ApplyPool') return events[0].v;
  }
}

async function versionOfStoredOrder(): Promise<number> {
  const { id } = api.log.state.allocations.all().find(({ jobId }) => jobId === 'web')!;
  return JSON.parse(await readFile(join(agent.dataDir, 'state', id, 'order.json'), 'utf8')).v;
}

test('before the upgrade, a new release writes the old version or refuses by name', async () => {
  expect(await versionOfNewPoolEvent('before')).toBe(poolEvent);
  expect(await attempt('DELETE', 'node/pool/before')).toEqual([
    409,
    expect.stringMatching(/event\/PoolDeleted.*needs format level/),
  ]);
});

test('the schema says who holds each old version, an agent that is away included', async () => {
  expect((await schema()).FormatLevel).toBe(OLD);
  expect(await oldNeeded()).toMatchObject({
    'allocation@1': [expect.stringMatching(/^the import at index/), expect.stringMatching(/^the log after index/)],
    [`event/PoolApplied@${poolEvent}`]: [`new writes, at level ${OLD}`, expect.stringMatching(/^the log after index/)],
    [`order/order@${order}`]: expect.arrayContaining([expect.stringContaining('"node-1"')]),
  });
});

test('a service on the old release holds the level back, and so does an agent that was last seen on it', async () => {
  const announcement = { type: 'LevelSupported', service: 'old drainer', level: OLD } as const;
  const announcing = setInterval(() => void api.log.signal(announcement), 100);
  const answer = await upgrade().finally(() => clearInterval(announcing));
  expect(answer).toEqual([409, expect.stringContaining('not supported by: old drainer; the agent of node "node-1"')]);
  const { result } = await api.log.send({ type: 'BeginUpgrade', level: NEW }, 'test');
  expect(result).toMatchObject({ ok: false, message: expect.stringContaining('"node-1"') });
  expect((await schema()).FormatLevel).toBe(OLD);
});

test('an agent of the new release leaves its store as it is', async () => {
  await agent.start(api);
  await until(() => storeStatusOf(api.log.state, agentNode().id)?.supports === NEW);
  expect(await versionOfStoredOrder()).toBe(order);
  expect(storeStatusOf(api.log.state, agentNode().id)?.holdsOnlyNewest).toBe(false);
});

test('the upgrade raises the level, and leaves nothing old to read', async () => {
  expect((await upgrade())[0]).toBe(200);
  expect((await schema()).FormatLevel).toBe(NEW);
  expect(await oldNeeded()).toEqual({});
  expect(await versionOfStoredOrder()).toBe(order + 1);
  expect(await versionOfNewPoolEvent('after')).toBe(poolEvent + 1);
  expect((await attempt('DELETE', 'node/pool/before'))[0]).toBe(200);
  expect(await api.get('/v1/operator/verify')).toMatchObject({ Differences: [] });
});

test('the old release stops on that log and on that store, and says why', async () => {
  await agent.stop();
  await api.stop();
  const said = {
    code: 1,
    output: expect.stringContaining(`format level ${NEW}, and this Drover supports up to ${OLD}`),
  };
  expect(await runDrover(['dev', `--data-dir=${directory}`, '--nodes=0', `--port=${await freePort()}`])).toEqual(said);
  expect(await runDrover(['agent', `--data-dir=${agent.dataDir}`, `--address=${api.url}`])).toEqual(said);
});

test('an imported shape is not needed after a restart, and is again after another import', async () => {
  await start();
  expect(await oldNeeded()).toEqual({});
  await api.post('/v1/operator/import', { Jobs: [{ ...OLD_CLUSTER.Jobs[0], ID: 'another' }] });
  await api.log.snapshot();
  expect(await oldNeeded()).toEqual({ 'job@1': [expect.stringMatching(/^the import at index/)] });
});

/** The writer's verdict on a silent node, without the wait for it. */
async function markDown(lastReport: object): Promise<void> {
  const { state } = api.log;
  const nodeId = agentNode().id;
  const store = { ...storeStatusOf(state, nodeId)!, ...lastReport };
  await api.stop();
  const verdict = encodeLogRecord({
    type: 'commit',
    epoch: state.position.epoch,
    index: state.position.index + 1,
    time: state.position.timeMs,
    actor: 'test',
    cause: 'node-silence',
    commandId: null,
    commandExpiry: null,
    result: { ok: true },
    events: [
      { type: 'StoreReported', nodeId, store },
      { type: 'NodeStatusChanged', nodeId, status: 'down' },
    ],
  });
  const reopened = await openFileTopics(join(directory, 'topics'));
  await reopened.append('events', [verdict]).finally(() => reopened.close());
  await start();
}

test('an agent that is away with nothing old does not fail an upgrade, and is named', async () => {
  await markDown({});
  expect(await api.post('/v1/operator/schema/upgrade')).toMatchObject({ Away: [expect.stringContaining('"node-1"')] });
});

test('an upgrade names an agent that is away with something old, and is finished by asking again', async () => {
  await markDown({ holdsOnlyNewest: false });
  expect(await upgrade()).toEqual([409, expect.stringMatching(/missing.*"node-1" \(.*, down\)\. Start them/)]);
  await agent.start(api);
  await until(() => agentNode().status === 'ready');
  expect((await upgrade())[0]).toBe(200);
  expect(await oldNeeded()).toEqual({});
});
