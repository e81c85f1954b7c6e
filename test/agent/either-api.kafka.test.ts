// Two APIs as real processes on a real broker, and an agent on each. Every request goes to the other one.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startReconciler } from '#apps/reconciler';
import type { Allocation } from '#libs/domain';
import { openKafkaTopics, openRegionLog, type RegionLog, type RunningService } from '#libs/log';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { readAll } from '../../libs/log/src/testing/support.js';
import { logger } from '../api/testing/region.js';
import { ApiClient } from '../support/api-client.js';
import { DroverProcess } from '../support/drover-process.js';
import { ExecClient } from '../support/exec-client.js';
import { startKafka, type TestKafka } from '../support/kafka.js';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { until } from '../support/until.js';
import { Agents } from './testing/agents.js';

const WORDS = 'words that only a task and its user may see';
const root = mkdtempSync(join(tmpdir(), 'drover-either-'));
const processes: DroverProcess[] = [];
let kafka: TestKafka;
let postgres: TestPostgres;
let log: RegionLog;
let reconciler: RunningService;
let agents: Agents;
let near: ApiClient;
let far: ApiClient;
let alloc: Allocation;

async function startApi(place: number): Promise<ApiClient> {
  const port = await freePort();
  const env = { DROVER_KAFKA_BROKERS: kafka.brokers.join(), DROVER_DATABASE_URL: postgres.url };
  const api = new ApiClient(`http://127.0.0.1:${port}`);
  processes[place] = new DroverProcess(['api', '--port', String(port)], { env });
  await processes[place].until('the API', () => api.nodes());
  return api;
}

const text = async (api: ApiClient, path: string) => (await api.request(`/v1/client/${path}`)).text();

beforeAll(async () => {
  [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
  const region = { region: 'global', logger };
  log = await openRegionLog(await openKafkaTopics({ brokers: kafka.brokers, ...region }), region);
  reconciler = await startReconciler({ log, instance: 'test', logger, nodeTimeoutMs: 3_600_000 });
  [near, far] = await Promise.all([startApi(0), startApi(1)]);
  agents = new Agents(log, root);
  await agents.start('n1', [near.url]);
  alloc = await agents.run('cat ../alloc/data/words; exec sleep 3600', { EphemeralDisk: { Migrate: true } });
}, 600_000);

afterAll(async () => {
  await agents?.powerOff();
  await Promise.all([...processes.map((api) => api.signal('SIGKILL')), reconciler?.stop()]);
  await log?.close();
  await Promise.all([kafka?.stop(), postgres?.stop()]);
  rmSync(root, { recursive: true });
});

test('exec, restart, logs, files, usage and meta work, and the topic shows none of it', async () => {
  const client = await ExecClient.open(far.url, alloc.id, 'tee ../alloc/data/words; exit 5');
  client.type(WORDS, true);
  expect(await client.result()).toMatchObject({ stdout: WORDS, exitCode: 5 });
  await far.put(`/v1/client/allocation/${alloc.id}/restart`);
  await until(async () => (await text(far, `fs/logs/${alloc.id}?task=t&type=stdout&plain=true`)) === WORDS);
  expect(await text(far, `fs/cat/${alloc.id}?path=alloc/data/words`)).toBe(WORDS);
  expect(await far.get(`/v1/client/allocation/${alloc.id}/stats`)).toHaveProperty('Tasks');
  await far.put('/v1/client/metadata', { NodeID: alloc.nodeId, Meta: { by: 'far' } });
  expect(await near.get(`/v1/node/${alloc.nodeId}`)).toMatchObject({ Meta: { by: 'far' } });

  const posts = (await readAll(log.topics, 'relay')).map((value) => JSON.parse(value));
  expect(posts.filter(({ box }) => box).length).toBeGreaterThan(10);
  const visible = posts.map((post) => JSON.stringify(post) + atob(post.box ?? '')).join();
  expect([WORDS, btoa(WORDS), 'alloc/data', alloc.id].filter((clear) => visible.includes(clear))).toEqual([]);
});

test("a read that is repeated without pause sees each of the other API's writes", async () => {
  const path = `/v1/node/${alloc.nodeId}`;
  const read = async () => (await far.get<{ SchedulingEligibility: string }>(path)).SchedulingEligibility;
  for (let round = 1; round <= 20; round++) {
    const Eligibility = round % 2 === 0 ? 'eligible' : 'ineligible';
    await Promise.all([near.put(`${path}/eligibility`, { Eligibility }), read()]);
    for (let repeat = 0; repeat < 3; repeat++) expect(await read()).toBe(Eligibility);
  }
});

test('a disk migrates to a node of the other API', async () => {
  const data = randomBytes(2_000_000);
  writeFileSync(agents.pathOf(alloc, 'alloc/data/big'), data);
  await agents.start('n2', [far.url, near.url]);
  await near.put(`/v1/node/${alloc.nodeId}/eligibility`, { Eligibility: 'ineligible' });
  await log.send({ type: 'StopAllocation', allocId: alloc.id, skipShutdownDelay: true }, 'test');
  alloc = await agents.untilRunning(alloc.jobId);
  expect([alloc.nodeName, readFileSync(agents.pathOf(alloc, 'alloc/data/big')).equals(data)]).toEqual(['n2', true]);
});

test("when the node's API is killed, an open command fails, and the next one works", async () => {
  const client = await ExecClient.open(near.url, alloc.id, 'touch began; cat');
  await until(() => existsSync(agents.pathOf(alloc, 't/began')));
  await processes[1]!.signal('SIGKILL');
  expect(await client.closed).toEqual([1011, expect.stringContaining('was lost')]);
  await until(async () => (await (await ExecClient.open(near.url, alloc.id, 'true')).result()).exitCode === 0);
});
