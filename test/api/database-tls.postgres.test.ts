import { execFileSync } from 'node:child_process';
import { appendFileSync, chownSync, copyFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pino from 'pino';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { findPostgres } from '../../apps/cli/src/dev/postgres-programs.js';
import { preparePostgres } from '../../apps/cli/src/dev/postgres.js';
import { startServer } from '../support/server.js';
import { Authority } from '../../libs/transport/src/testing/authority.js';
import { checkDatabaseAccess, Database } from '#libs/projections';

const scratch = mkdtempSync(join(tmpdir(), 'drover-ssl-'));
const [ours, other] = [new Authority(scratch), new Authority(scratch)];
const [client, stranger] = [ours.issue('drover'), other.issue('drover')];
const DATABASES = { plain_only: 'hostnossl', tls_only: 'hostssl', certified: 'hostssl' };

async function start() {
  const server = await startServer('postgres', 'stop', async (place) => {
    const prepared = await preparePostgres(findPostgres(), { ...place, port: await freePort() });
    const data = join(place.directory, 'data');
    const { cert, key } = ours.issue('server', { names: 'DNS:localhost' });
    for (const [name, source] of Object.entries({ 'server.crt': cert, 'server.key': key, 'ca.crt': ours.ca })) {
      copyFileSync(source, join(data, name));
      chownSync(join(data, name), statSync(data).uid, statSync(data).gid);
    }
    appendFileSync(join(data, 'postgresql.conf'), "ssl = on\nssl_ca_file = 'ca.crt'\n");
    const rules = Object.entries({ ...DATABASES, postgres: 'host' }).map(
      ([name, kind]) => `${kind} ${name} all 127.0.0.1/32 ${name === 'certified' ? 'cert' : 'scram-sha-256'}\n`,
    );
    writeFileSync(join(data, 'pg_hba.conf'), rules.join(''));
    return prepared;
  });
  psql(server.url, ...Object.keys(DATABASES).map((name) => `CREATE DATABASE ${name}`));
  return server;
}

function psql(url: string, ...statements: string[]): string {
  const args = ['-XAtw', url, ...statements.flatMap((statement) => ['-c', statement])];
  return execFileSync(join(findPostgres(), 'psql'), args, { stdio: 'pipe', encoding: 'utf8' }).trim();
}

let postgres: Awaited<ReturnType<typeof start>>;
beforeAll(async () => void (postgres = await start()));
afterAll(async () => {
  await postgres.stop();
  rmSync(scratch, { recursive: true });
});

const HOW = "SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END AS how FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

async function howDroverConnects(url: string): Promise<string> {
  const database = new Database({ url }, pino({ enabled: false }));
  try {
    await database.prepare();
    return (await database.transaction('read', (sql) => sql<{ how: string }>(HOW)))[0]!.how;
  } finally {
    await database.close();
  }
}

const full = `sslmode=verify-full&sslrootcert=${ours.ca}`;
test.each<[string, string, string | RegExp]>([
  ['127.0.0.1', 'postgres', 'tls'],
  ['127.0.0.1', 'postgres?sslmode=disable', 'plain'],
  ['127.0.0.1', 'postgres?sslmode=allow', 'plain'],
  ['127.0.0.1', 'tls_only?sslmode=allow', 'tls'],
  ['127.0.0.1', 'tls_only?sslmode=disable', /no encryption/],
  ['127.0.0.1', 'plain_only?sslmode=prefer', 'plain'],
  ['127.0.0.1', 'plain_only?sslmode=require', /pg_hba.conf/],
  ['127.0.0.1', 'postgres?sslmode=require', 'tls'],
  ['127.0.0.1', `postgres?sslmode=require&sslrootcert=${other.ca}`, /not signed by a CA/],
  ['127.0.0.1', `postgres?sslmode=verify-ca&sslrootcert=${ours.ca}`, 'tls'],
  ['127.0.0.1', `postgres?sslmode=verify-ca&sslrootcert=${other.ca}`, /not signed by a CA/],
  ['127.0.0.1', `postgres?${full}`, /for another name/],
  ['localhost', `postgres?${full}`, 'tls'],
  ['localhost', 'postgres?sslmode=verify-full', /needs sslrootcert/],
  ['localhost', 'postgres?sslmode=sure', /sslmode must be one of/],
  ['localhost', `postgres?${full}&password=mistaken`, /password authentication failed for user "drover"\.$/],
  ['localhost', `certified?${full}&sslcert=${client.cert}&sslkey=${client.key}`, 'tls'],
  ['localhost', `certified?${full}`, /valid client certificate/],
  ['localhost', `certified?${full}&sslcert=${stranger.cert}&sslkey=${stranger.key}`, /client certificate/],
])('case %#, on %s, ends as it does for libpq', async (host, rest, expected) => {
  const url = postgres.url.replace('127.0.0.1', host).replace(/postgres$/, rest);
  if (typeof expected === 'string') {
    expect([await howDroverConnects(url), psql(url, HOW)]).toEqual([expected, expected]);
    return;
  }
  await expect(howDroverConnects(url)).rejects.toThrow(expected);
  await expect(checkDatabaseAccess(url)).rejects.toThrow(expected);
  expect(() => psql(url, HOW)).toThrow('psql: error');
});

test('sslrootcert=system trusts only the public CAs', async () => {
  await expect(checkDatabaseAccess(`${postgres.url}?sslrootcert=system`)).rejects.toThrow('not signed by a CA');
});

test('a server that is away is no refusal', async () => {
  await expect(checkDatabaseAccess(`postgres://127.0.0.1:${await freePort()}/none`)).resolves.toBeUndefined();
});
