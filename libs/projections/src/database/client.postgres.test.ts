import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { startPostgres, type TestPostgres } from '../../../../test/support/postgres.js';
import { until } from '../../../../test/support/until.js';
import { Database } from './database.js';
import { checkDatabaseAccess } from './ssl.js';

const READY_FOR_QUERY = Buffer.from('Z\0\0\0\x05I', 'latin1');
const BACKEND_KEY = Buffer.from('K\0\0\0\x0c', 'latin1');

let postgres: TestPostgres;
let database: Database;
let url: string;
/** How many more logins go well before one is ended as it completes. */
let loginsLeft: number;

/** Ends the backend once it is ready, and delivers its greeting and its last words in one read, as a busy client finds them. */
function endAtLogin(near: Socket, far: Socket): void {
  let held = Buffer.alloc(0);
  far.on('data', (bytes: Buffer) => {
    held = Buffer.concat([held, bytes]);
    if (held.subarray(-READY_FOR_QUERY.length).equals(READY_FOR_QUERY)) {
      process.kill(held.readInt32BE(held.indexOf(BACKEND_KEY) + BACKEND_KEY.length), 'SIGTERM');
    } else if (!held.includes(BACKEND_KEY)) {
      near.write(held);
      held = Buffer.alloc(0);
    }
  });
  far.on('close', () => near.end(held));
}

const proxy = createServer((near) => {
  const far = connect(Number(new URL(postgres.url).port), '127.0.0.1');
  for (const socket of [near, far]) socket.on('error', () => undefined);
  near.pipe(far);
  if (loginsLeft-- === 0) endAtLogin(near, far);
  else far.pipe(near);
});

const read = () => database.transaction('read', (sql) => sql('SELECT 1 AS one'));
const failure = { name: 'DatabaseFailure' };

beforeAll(async () => {
  postgres = await startPostgres();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  url = Object.assign(new URL(postgres.url), { port, search: 'sslmode=disable' }).href;
});

afterAll(async () => {
  proxy.close();
  await postgres.stop();
});

beforeEach(async () => {
  loginsLeft = Infinity;
  database = new Database({ url }, pino({ level: 'silent' }));
  await database.prepare();
});

afterEach(() => database.close());

test('a connection that ends as the pool hands it over fails only its own transaction', async () => {
  await database.transaction('read', async (sql) => {
    loginsLeft = 0;
    await expect(read()).rejects.toMatchObject(failure);
    expect(await sql('SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });
  expect(await read()).toEqual([{ one: 1 }]);
});

test('a first connection that ends as it opens leaves the database usable', async () => {
  await database.close();
  database = new Database({ url }, pino({ level: 'silent' }));
  loginsLeft = 0;
  await until(() => database.prepare().then(read));
  expect(loginsLeft).toBeLessThan(-1);
});

test('a connection that ends as the settings are checked is no fault', async () => {
  loginsLeft = 0;
  await expect(checkDatabaseAccess(url)).resolves.toBeUndefined();
  expect(loginsLeft).toBe(-1);
});

test('a killed Postgres fails the transactions under way, and idle connections are replaced', async () => {
  await Promise.all([read(), read(), read()]);
  const betweenStatements = database.transaction('write', async (sql) => {
    const inStatement = expect(database.transaction('read', (other) => other('SELECT pg_sleep(3600)'))).rejects;
    const failed = inStatement.toMatchObject(failure);
    await postgres.kill();
    await failed;
    await until(() =>
      sql('SELECT 1').then(
        () => false,
        () => true,
      ),
    );
  });
  await expect(betweenStatements).rejects.toMatchObject(failure);
  await postgres.restart();
  expect(await until(read)).toEqual([{ one: 1 }]);
});
