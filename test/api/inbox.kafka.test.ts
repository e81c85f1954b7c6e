// Two APIs as real processes, on a real broker. The tests share them, and each begins where the last ended.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { startReconciler } from '#apps/reconciler';
import type { Commit } from '#libs/domain';
import { openKafkaTopics, openRegionLog, type RegionLog, type RunningService } from '#libs/log';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { checkout, DroverProcess } from '../support/drover-process.js';
import { startKafka, type TestKafka } from '../support/kafka.js';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { until } from '../support/until.js';
import { ACCEPTED, cloudEvent, foreignNode, refused } from './testing/messages.js';
import { INBOX, output, Producers, RECEIPTS } from './testing/producers.js';
import { jobFile, logger, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];

let kafka: TestKafka;
let postgres: TestPostgres;
let log: RegionLog;
let reconciler: RunningService;
let outside: Producers;
const apis: { process: DroverProcess; url: string }[] = [];
const commits: Commit[] = [];

async function startApi() {
  const port = await freePort();
  const env = { DROVER_KAFKA_BROKERS: kafka.brokers.join(), DROVER_DATABASE_URL: postgres.url };
  const api = { process: new DroverProcess(['api', '--port', String(port)], { env }), url: `http://127.0.0.1:${port}` };
  apis.push(api);
  await api.process.until('the API', async () => (await fetch(`${api.url}/v1/asyncapi.json`)).ok);
}

const running = () => apis.filter((api) => api.process.running);
const killApis = () => Promise.all(running().map((api) => api.process.signal('SIGKILL')));
const pool = (name: string, Description = '') => cloudEvent('pool.apply', name, { Description });
const idsOf = (events: { id: string }[]) => events.map(({ id }) => id);
const keysOf = (receipts: { key: string }[]) => receipts.map(({ key }) => key);

/** The pools' descriptions, in the order in which they were applied. */
async function applied(name: string) {
  await log.caughtUp();
  const events = commits.flatMap((commit) => commit.events);
  return events.flatMap((event) => (event.type === 'PoolApplied' && event.name === name ? [event.description] : []));
}

/** Every receipt since the last call, up to that of one more message. */
async function receipts() {
  const last = pool('last');
  await outside.send([last]);
  return (await outside.receiptsThrough(last.id)).filter(({ key }) => key !== last.id);
}

beforeAll(async () => {
  [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
  const region = { region: 'global', logger };
  log = await openRegionLog(await openKafkaTopics({ brokers: kafka.brokers, ...region }), region);
  log.onRecord((record) => record && commits.push(record.commit));
  reconciler = await startReconciler({ log, instance: 'test', logger, nodeTimeoutMs: 3_600_000 });
  outside = new Producers(kafka.brokers[0]!);
  await Promise.all([startApi(), startApi(), outside.connect()]);
}, 600_000);

afterAll(async () => {
  await killApis();
  await Promise.all([outside?.disconnect(), reconciler?.stop()]);
  await log?.close();
  await Promise.all([kafka?.stop(), postgres?.stop()]);
});

test("every compression and transactions, from kcat and from Java's producer", async () => {
  // Large enough to take several of a codec's blocks.
  const batch = (name: string) => Array.from({ length: 12 }, (_, at) => pool(name, `${at} ${'ab'.repeat(7000)}`));
  const sends = [
    ...CODECS.map((codec) => ({ codec, ending: 'plain', events: batch(codec) })),
    ...['commit', 'abort', 'commit'].map((ending) => ({ codec: 'lz4', ending, events: batch(ending) })),
  ];
  await outside.java(sends);
  for (const codec of CODECS) {
    sends.push({ codec, ending: 'commit', events: batch(codec) });
    await outside.kcat(sends.at(-1)!.events, '-z', codec, ...(codec === 'zstd' ? ['-X', 'transactional.id=kcat'] : []));
  }
  const committed = sends.filter(({ ending }) => ending !== 'abort').flatMap(({ events }) => events);
  expect(await receipts()).toMatchObject(committed.map(({ id }) => ({ key: id, ...ACCEPTED })));
  expect(await applied('abort')).toEqual([]);
  expect(await applied('snappy')).toEqual([...batch(''), ...batch('')].map(({ data }) => Object(data).Description));
});

test('garbage is refused with its offset, and holds up nothing', async () => {
  const huge = pool('huge', 'x'.repeat(5 << 20));
  const unknown = cloudEvent('job.explode');
  const values = [
    null,
    Buffer.from([0xff, 0xfe]),
    'not json',
    '{"id":"lone"}',
    JSON.stringify(unknown),
    JSON.stringify(huge),
  ];
  const first = await outside.raw(values.map((value) => ({ key: 'own', value })));
  await outside.raw([{ value: Buffer.alloc(65 << 20) }, { value: 'lost with it' }]);
  const headers = ['specversion=1.0', 'id=binary', 'source=/kcat', 'type=drover.pool.apply', 'subject=binary'];
  await outside.kcat([{ Description: 'in headers' }], ...headers.flatMap((header) => ['-H', `ce_${header}`]));

  const keys = ['own', 'own', 'own', 'lone', unknown.id, huge.id, expect.any(String)];
  const got = await receipts();
  expect(got).toMatchObject([
    ...keys.map((key, at) => ({ key, Offset: first + at, ...refused(`At offset ${first + at}: `) })),
    { key: 'binary', ...ACCEPTED },
  ]);
  expect(got[6].Error).toContain(`offsets ${first + 6} to ${first + 7} cannot be read`);
  expect(await applied('binary')).toEqual(['in headers']);
});

test('messages act in order, heartbeats stay out of the log, and HTTP shares the one memory', async () => {
  const nodeId = randomUUID();
  const overHttp = async (event: object) =>
    (await fetch(`${running()[0]!.url}/v1/inbox`, { method: 'POST', body: JSON.stringify(event) })).json();
  const posted = pool('posted');
  const receipt = await overHttp(posted);
  const wrong = cloudEvent('job.stop', 'nothing/here', { Global: true });
  const register = cloudEvent('job.register', 'web', { Job: jobFile('web', { NodePool: 'fresh' }) });
  const beats = [cloudEvent('node.heartbeat', nodeId), cloudEvent('node.heartbeat', nodeId)];
  const join = cloudEvent('node.register', nodeId, foreignNode('fresh'));
  const events = [pool('fresh'), join, ...beats, register, register, wrong, posted, wrong];
  await outside.send(events);

  const got = await receipts();
  expect(keysOf(got)).toEqual(idsOf(events));
  expect(got.slice(0, 6)).toMatchObject(Array(6).fill(ACCEPTED));
  expect([got[5].event, got[7].event, got[8].event]).toEqual([got[4].event, receipt, got[6].event]);
  expect(await overHttp(wrong)).toEqual(got[6].event);
  await log.caughtUp();
  expect(commits.filter(({ cause }) => cause === 'RegisterJob')).toMatchObject([
    { actor: 'inbox:/tests', index: got[4].Index },
  ]);
  expect(commits.filter(({ cause }) => cause === 'ReviveForeignNode')).toEqual([]);
  expect(log.state.allocationsByNode.get(nodeId)).toHaveLength(1);
});

test('the example producer', async () => {
  const printed = await output(process.execPath, [`${checkout}examples/producer.mjs`, '--brokers', outside.broker]);
  expect(printed).toMatch(/register: accepted.*\n.*scale: accepted.*\n.*stop: accepted/);
  expect(await receipts()).toHaveLength(3);
});

test('kill -9 between commits and their receipts loses none, repeats no effect and replays nothing', async () => {
  const backlog = Array.from({ length: 1500 }, (_, at) => pool('crash', String(at)));
  const stop = log.onRecord(() => {
    if (log.state.pools.get('crash')?.description === '300') void killApis();
  });
  await outside.send(backlog);
  await until(() => running().length === 0);
  stop();
  await startApi();
  expect([...new Set(keysOf(await receipts()))]).toEqual(idsOf(backlog));
  expect(await applied('crash')).toEqual(backlog.map((_, at) => String(at)));
});

test('a heartbeat that is repeated, or read again after a crash, does not bring back a node that went down', async () => {
  const nodeId = randomUUID();
  const [beat, after] = [cloudEvent('node.heartbeat', nodeId), pool('beaten')];
  const revivals = () => commits.filter(({ cause }) => cause === 'ReviveForeignNode');
  await outside.send([cloudEvent('node.register', nodeId, foreignNode('silent')), beat, after]);
  await outside.receiptsThrough(after.id);
  await reconciler.stop();
  reconciler = await startReconciler({ log, instance: 'test', logger, nodeTimeoutMs: 500 });
  await until(() => log.state.nodes.get(nodeId)?.status === 'down');
  const repeat = await fetch(`${running()[0]!.url}/v1/inbox`, { method: 'POST', body: JSON.stringify(beat) });
  expect(await repeat.json()).toMatchObject({ data: ACCEPTED });

  // With no bookmark, the next API goes back to where the log knows every receipt to have been published.
  await killApis();
  await outside.admin.fetchTopicMetadata({ topics: [INBOX, RECEIPTS] });
  await outside.admin.deleteTopicRecords({ topic: RECEIPTS, partitions: [{ partition: 0, offset: '-1' }] });
  await startApi();
  expect(keysOf(await receipts())).toContain(beat.id);
  await log.caughtUp();
  expect(revivals()).toEqual([]);
  await outside.send([cloudEvent('node.heartbeat', nodeId)]);
  await receipts();
  await until(() => revivals().length === 1);
});

test('what Kafka deleted unread is told of, and a topic that is made again is read from its start', async () => {
  const { admin } = outside;
  await killApis();
  const lost = await outside.send([pool('lost'), pool('lost')]);
  await admin.fetchTopicMetadata({ topics: [INBOX, RECEIPTS] });
  await admin.deleteTopicRecords({ topic: INBOX, partitions: [{ partition: 0, offset: String(lost + 2) }] });
  await startApi();
  expect(await receipts()).toMatchObject([{ Offset: lost, ...refused(`deleted offsets ${lost} to ${lost + 1}`) }]);

  await admin.deleteTopics({ topics: [INBOX] });
  const again = running()[0]!.process;
  await again.until('a warning', () => again.output.includes('not the one that was read before'));
  await admin.createPartitions({ topicPartitions: [{ topic: INBOX, count: 3 }] });
  const events = [0, 1, 2].map((partition) => pool('spread', String(partition)));
  await until(async () => (await admin.fetchTopicOffsets(INBOX)).length === 3);
  for (const [partition, event] of events.entries()) await outside.kcat([event], '-p', String(partition));
  await until(async () => (await applied('spread')).length === 3);
  expect(keysOf(await receipts()).sort()).toEqual(idsOf(events).sort());
});
