import { once } from 'node:events';
import { request } from 'node:http';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { Database, PostgresClient } from '#libs/projections';
import { acceptsConnections } from '../../apps/cli/src/dev/ports.js';
import { until } from '../support/until.js';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { Api } from './testing/api.js';
import { jobFile, Region, TEST_TIMEOUT_MS } from './testing/region.js';
import { unrouted } from './testing/routing.js';

jest.setTimeout(TEST_TIMEOUT_MS);
let postgres: TestPostgres;
let region: Region;
const running: { stop(): Promise<void> }[] = [];

async function listen(url = postgres.url): Promise<Api> {
  const api = await Api.listen(region, { url });
  running.push(api.running);
  return api;
}

async function administer(statement: string): Promise<void> {
  const client = new PostgresClient(postgres.url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

beforeEach(async () => {
  running.push((postgres = await startPostgres()), (region = await Region.open()));
});

afterEach(async () => {
  for (const part of running.splice(0).reverse()) await part.stop();
});

test('the API is ready once it has a writer and a database, and until then says which it lacks', async () => {
  await postgres.kill();
  const api = await listen();
  const leader = () => api.get('status/leader');
  expect(await leader()).toMatchObject({ status: 503, text: expect.stringContaining('no reconciler') });
  await region.startServices();
  expect(await leader()).toMatchObject({ status: 503, text: expect.stringContaining('the database') });
  await postgres.restart();
  await api.ready();
  expect(await api.read('namespaces')).toMatchObject([{ Name: 'default' }]);
});

test('with Postgres down, reads answer 503 while writes, previews and drains go on', async () => {
  await region.startServices();
  const api = await listen();
  await api.ready();
  const nodeId = await region.addNode('one');
  await postgres.kill();
  // Its backends outlive it for a moment.
  await until(async () => (await api.get('status/leader')).status === 503);

  await api.put('jobs', { Job: jobFile('web') });
  expect(await api.get('jobs?stale')).toMatchObject({ status: 503, text: expect.stringContaining('database') });
  expect((await api.put(`node/${nodeId}/drain/plan`)).Moves).toHaveLength(1);
  const { ID } = await api.put('drains', { NodeIDs: [nodeId] });
  expect((await api.read(`drain/${ID}`)).Status).toBe('draining');

  await postgres.restart();
  await api.ready();
  expect(await api.ids('jobs')).toEqual(['web']);
});

test("two APIs see each other's writes, and rebuild a database that is dropped under them", async () => {
  await region.startServices();
  await administer('CREATE DATABASE shared');
  const url = Object.assign(new URL(postgres.url), { pathname: '/shared' }).href;
  const [a, b] = await Promise.all([listen(url), listen(url)]);
  await Promise.all([a.ready(), b.ready()]);
  const blocked = b.get('job/job-0?index=1');
  await b.untilBlocked(1);
  for (let count = 0; count < 20; count++) {
    const [writer, reader] = count % 2 ? [b, a] : [a, b];
    const { EvalID } = await writer.put('jobs', { Job: jobFile(`job-${count}`) });
    expect((await reader.read(`evaluation/${EvalID}`)).JobID).toBe(`job-${count}`);
  }
  expect((await blocked).status).toBe(200);

  await administer('DROP DATABASE shared WITH (FORCE)');
  await administer('CREATE DATABASE shared');
  for (const api of [a, b]) {
    await api.ready();
    expect(await api.ids('jobs')).toHaveLength(20);
  }
});

test("a repeated read sees another API's write, and its bootstrap of ACLs", async () => {
  await region.startServices();
  const [a, b] = await Promise.all([listen(), listen()]);
  await Promise.all([a.ready(), b.ready()]);
  for (let Priority = 1; Priority < 5; Priority++) {
    await a.put('jobs', { Job: jobFile('web', { Priority }) });
    expect((await b.read('job/web')).Priority).toBe(Priority);
    await unrouted(() => b.get('job/web'));
  }
  const other = await Api.listen(region, { url: postgres.url }, { acl: true });
  running.push(other.running);
  await other.put('acl/bootstrap');
  expect((await b.get('job/web')).status).toBe(403);
});

test('a stopping API finishes a write, answers a blocked query, ends a stream, and takes no new connection', async () => {
  await region.startServices();
  const api = await listen();
  await api.ready();
  const url = `http://127.0.0.1:${api.running.port}/v1`;
  const write = request(`${url}/jobs`, { method: 'PUT', headers: { expect: '100-continue' } });
  await once(write, 'continue');
  const blocked = api.get('jobs?index=999');
  await api.untilBlocked(1);
  const stream = await fetch(`${url}/event/stream`);

  const stopped = api.running.stop();
  expect(await blocked).toMatchObject({ status: 200, text: '[]' });
  expect(await stream.text()).toMatch(/}\n$/);
  await until(async () => !(await acceptsConnections(api.running.port)));
  const [answer] = await once(write.end(JSON.stringify({ Job: jobFile('web') })), 'response');
  expect(answer.resume()).toMatchObject({ statusCode: 200, headers: { connection: 'close' } });
  await stopped;
});

test('a connection that can no longer write is not used again', async () => {
  const database = new Database({ url: postgres.url }, pino({ level: 'silent' }));
  running.push({ stop: () => database.close() });
  await database.prepare();
  const write = () => database.transaction('write', (sql) => sql('CREATE TABLE scratch ()'));
  await database.transaction('write', (sql) => sql('SET default_transaction_read_only = on'));
  await expect(write()).rejects.toThrow('read-only');
  await write();
});

test('an API that hangs inside a write loses its locks', async () => {
  const database = new Database({ url: postgres.url }, pino({ level: 'silent' }));
  running.push({ stop: () => database.close() });
  await database.prepare();
  const hung = database.transaction('write', async (sql) => {
    await sql('SELECT pg_advisory_xact_lock(1)');
    await administer('SELECT pg_advisory_xact_lock(1)');
  });
  await expect(hung).rejects.toMatchObject({ name: 'DatabaseFailure' });
});
