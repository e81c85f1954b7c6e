// An embedded log moves to Kafka under a running task. The `drover` commands are the built ones.
import { createHash } from 'node:crypto';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { openFileTopics, openKafkaTopics } from '#libs/log';
import { PostgresClient } from '#libs/projections';
import { runDrover } from '../support/drover-process.js';
import { startKafka, type TestKafka } from '../support/kafka.js';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { until } from '../support/until.js';
import { LocalAgent, logger, Services, shellJob } from './data/services.js';

const directory = await mkdtemp(join(tmpdir(), 'drover-backup-'));
const [archive, starts] = [join(directory, 'cluster.backup'), join(directory, 'starts')];
const agent = new LocalAgent(directory);
let kafka: TestKafka;
let postgres: TestPostgres;
let api: Services;

async function sql(statement: string): Promise<void> {
  const client = new PostgresClient(postgres.url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}
const ended = (code: number, output: RegExp) => ({ code, output: expect.stringMatching(output) });

beforeAll(async () => {
  [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
  api = await Services.start({
    topics: await openFileTopics(join(directory, 'topics')),
    database: { url: postgres.url },
  });
  await agent.start(api);
  await api.put('/v1/jobs', shellJob('web', `echo started >> '${starts}'; exec sleep 3600`));
  await until(() => api.log.state.deployments.all()[0]?.status === 'successful');
});

afterAll(async () => {
  await agent.powerOff();
  await api.stop();
  await Promise.all([kafka.stop(), postgres.stop()]);
  await rm(directory, { recursive: true, force: true });
});

test("the snapshot route has the digest that Nomad's clients check, and refuses a restore", async () => {
  const response = await api.request('/v1/operator/snapshot');
  const digest = createHash('sha256').update(Buffer.from(await response.arrayBuffer()));
  expect(response.headers.get('Digest')).toBe(`sha-256=${digest.digest('base64')}`);
  await expect(api.put('/v1/operator/snapshot', {})).rejects.toThrow(/400.*drover restore FILE/);
  const upload = await api.request('/v1/operator/snapshot', { method: 'PUT', body: Buffer.from([0x1f, 0x8b, 0xff]) });
  expect(await upload.text()).toContain('drover restore FILE');
});

test('a backup is taken while the cluster runs', async () => {
  expect(await runDrover(['backup', archive], { env: { NOMAD_ADDR: api.url } })).toEqual(
    ended(0, /^Saved \d+ records/),
  );
  expect((await readdir(directory)).filter((name) => name.includes('backup'))).toEqual(['cluster.backup']);
});

test('a damaged archive, or one of another region, writes nothing', async () => {
  const bytes = await readFile(archive);
  bytes[bytes.length >> 1]! ^= 1;
  await writeFile(`${archive}.bad`, bytes);
  const target = `--data-dir=${join(directory, 'target')}`;
  expect(await runDrover(['restore', `${archive}.bad`, target])).toEqual(ended(1, /Cannot use the archive .*damaged/));
  expect(await runDrover(['restore', archive, target, '--region=eu'])).toEqual(ended(1, /region "global", not "eu"/));
  expect(await readdir(directory)).not.toContain('target');
});

test('restored onto Kafka, the cluster carries on, and its task is not restarted', async () => {
  const before = await api.allocations('web');
  await api.stop();
  await sql('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  expect(await runDrover(['restore', archive, `--kafka-brokers=${kafka.brokers.join()}`])).toEqual(
    ended(0, /^Restored/),
  );

  const topics = await openKafkaTopics({ brokers: kafka.brokers, region: 'global', logger });
  api = await Services.start({ topics, database: { url: postgres.url }, port: api.port });
  // It returns only once the agent has dialled again and answered.
  await until(() => api.post('/v1/operator/schema/upgrade'));
  expect(await api.allocations('web')).toEqual(before);
  expect(await readFile(starts, 'utf8')).toBe('started\n');
});

test('verify passes, and then names a row that was changed, one that was deleted and one that was added', async () => {
  expect(await runDrover(['verify', `--address=${api.url}`])).toEqual(
    ended(0, /History: +to index [1-9].*\nOK: they agree/),
  );
  await sql(`INSERT INTO drover_subjects VALUES ('stranger', 1, NULL, true, false)`);
  expect(await api.get('/v1/operator/verify')).toMatchObject({
    Differences: [expect.stringMatching(/^history: drover_subjects has rows/)],
  });
  await sql(`UPDATE drover_commits SET revisions = replace(revisions, '"Priority":50', '"Priority":52')`);
  await sql(`DELETE FROM drover_commits WHERE commit_index = 2`);
  await sql(`DELETE FROM drover_subjects WHERE commit_index = 1`);
  await sql(`UPDATE drover_job_versions SET body = replace(body, '"Priority":50', '"Priority":51')`);
  await sql(`UPDATE drover_pools SET key = 'other' WHERE key = 'default'`);
  const stores = [`--kafka-brokers=${kafka.brokers.join()}`, `--database-url=${postgres.url}`];
  const { code, output } = await runDrover(['verify', ...stores]);
  expect(code).toBe(1);
  expect(output).toMatch(/jobVersions "default\/web.*Priority is 51, and should be 50/);
  expect(output).toMatch(/pools "default".*it is missing/);
  expect(output).toMatch(/pools "other".*the log has no such row/);
  expect(output).toMatch(/history: commit 1: subjects.* is nothing/);
  expect(output).toMatch(/history: commit 2: it is missing/);
  expect(output).toMatch(/history: commit \d+: .*Priority is 52, and should be 50/);
});
