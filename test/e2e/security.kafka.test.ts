// One Kafka stack with TLS, client certificates, ACLs and debug logging. The last test searches all that it kept.
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { PostgresClient } from '#libs/projections';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { Remote } from '../../apps/cli/src/remote/remote.js';
import { Authority, tlsFiles } from '../../libs/transport/src/testing/authority.js';
import { DevRunner } from '../support/dev-runner.js';
import { runDrover } from '../support/drover-process.js';
import { runNomad } from '../support/nomad.js';
import { until } from '../support/until.js';

const [ITEM, VALUE] = ['hidden_item', 'hidden-swordfish'];
const scratch = mkdtempSync(join(tmpdir(), 'drover-security-'));
const dataDir = join(scratch, 'dev');
const keyFile = join(dataDir, 'variables.key');
const authority = new Authority(scratch);
// As Nomad's are named, and without the address that is dialled.
const served = authority.issue('server', { names: 'DNS:server.global.nomad' });
const client = authority.issue('client', { usage: 'clientAuth' });
const env: Record<string, string> = {
  NOMAD_CACERT: authority.ca,
  NOMAD_CLIENT_CERT: client.cert,
  NOMAD_CLIENT_KEY: client.key,
  NOMAD_TLS_SERVER_NAME: 'server.global.nomad',
};
const tokens: { SecretID: string; AccessorID: string }[] = [];
let dev: DevRunner;

async function nomad(args: string, input?: string): Promise<string> {
  const { code, output } = await runNomad(env.NOMAD_ADDR!, args.split(' '), { env, input });
  if (code !== 0) throw new Error(`nomad ${args}: ${output}`);
  return output;
}

async function drover(...args: string[]): Promise<string> {
  const { code, output } = await runDrover(args, { env });
  if (code !== 0) throw new Error(output);
  return output;
}

function api(method: string, route: string, body?: unknown): Promise<ReturnType<typeof JSON.parse>> {
  const tls = tlsFiles({ ca: authority.ca, ...client }, { serverName: env.NOMAD_TLS_SERVER_NAME });
  return new Remote({ address: env.NOMAD_ADDR!, token: env.NOMAD_TOKEN, tls }).json(method, route, { body });
}

beforeAll(async () => {
  const port = await freePort();
  const tls = [
    `--tls-cert=${served.cert}`,
    `--tls-key=${served.key}`,
    `--tls-ca=${authority.ca}`,
    '--tls-verify-clients',
  ];
  dev = new DevRunner('kafka', dataDir, port, 1, [...tls, '--acl', '--log-level=debug', '--snapshot-every=5']);
  env.NOMAD_ADDR = `https://127.0.0.1:${port}`;
  await dev.start();
  tokens.push(JSON.parse(await nomad('acl bootstrap -json')));
  env.NOMAD_TOKEN = tokens[0]!.SecretID;
});

afterAll(async () => {
  await dev.stop();
  rmSync(scratch, { recursive: true });
});

test('the stock CLI runs a job and enters it, and a managed member joins', async () => {
  await api('PUT', 'fleet', { NodePools: [{ Name: 'web', Replicas: 1, Joins: 'web', Provider: 'process' }] });
  await nomad(`var put nomad/jobs/secretive ${ITEM}=${VALUE}`);
  const job = `job "secretive" {
    group "g" {
      task "t" {
        driver = "raw_exec"
        config {
          command = "/bin/sleep"
          args    = ["600"]
        }
        template {
          data        = "{{ with nomadVar \\"nomad/jobs/secretive\\" }}{{ range $_, $value := . }}{{ $value }}{{ end }}{{ end }}"
          destination = "secrets/word"
        }
      }
    }
  }`;
  await nomad('job run -detach -', job);
  const { ID } = await until(async () =>
    (await api('GET', 'allocations')).find((each) => each.ClientStatus === 'running'),
  );
  expect(await nomad(`alloc exec -i=false -t=false ${ID} cat secrets/word`)).toBe(VALUE);
  await until(async () =>
    (await api('GET', 'nodes')).some(({ NodePool, Status }) => NodePool === 'web' && Status === 'ready'),
  );

  const anonymous = { ...env, NOMAD_CLIENT_CERT: '', NOMAD_CLIENT_KEY: '' };
  expect((await runNomad(env.NOMAD_ADDR!, ['status'], { env: anonymous })).output).toContain(
    'requires a client certificate',
  );
});

test('SIGHUP reloads the certificate', async () => {
  const renewed = authority.issue('renewed', { names: 'DNS:server.global.nomad,DNS:renewed.test' });
  copyFileSync(renewed.cert, served.cert);
  copyFileSync(renewed.key, served.key);
  process.kill(dev.process!.pid, 'SIGHUP');
  env.NOMAD_TLS_SERVER_NAME = 'renewed.test';
  await until(() => api('GET', 'status/leader'));
});

test('the key is rotated without a restart', async () => {
  await drover('keyring', 'add', keyFile);
  expect(await drover('keyring', 'rotate')).toContain('Re-encrypted 1 of 1');
  expect(await drover('keyring', 'list')).toMatch(/inactive +0 +no\n\w+ +active +1 +yes/);
  expect(await nomad('operator root keyring list')).toMatch(/inactive[^]* active/);
  const [old, current] = readFileSync(keyFile, 'utf8').split('\n');
  writeFileSync(join(scratch, 'old.key'), old!);
  writeFileSync(keyFile, current!);
  expect((await api('GET', 'operator/keyring/keys')).length).toBe(1);
  expect(await nomad(`var get -item=${ITEM} nomad/jobs/secretive`)).toContain(VALUE);
});

const filesUnder = (directory: string, name: RegExp): [string, Buffer][] =>
  readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((path) => name.test(path))
    .map((path) => [path, readFileSync(join(directory, path))]);

const topics = () => filesUnder(join(dataDir, 'kafka/data'), /^drover.*\.log$/);

const snapshots = (): [string, Buffer][] =>
  topics().flatMap(([name, bytes]) =>
    [...bytes.toString('latin1').matchAll(/"data":"(H4sI[^"]+)"/g)].map(([, data]): [string, Buffer] => [
      `a snapshot in ${name}`,
      gunzipSync(Buffer.from(data!, 'base64')),
    ]),
  );

async function tables(): Promise<[string, Buffer][]> {
  const database = new PostgresClient(dev.state.databaseUrl);
  await database.connect();
  const all: [string, Buffer][] = [];
  const names = await database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  for (const { tablename } of names.rows) {
    const { rows } = await database.query(`SELECT t::text AS row FROM ${pg.escapeIdentifier(tablename)} t`);
    all.push([tablename, Buffer.from(rows.map(({ row }) => row).join('\n'))]);
  }
  await database.end();
  return all;
}

test('no token, variable, key or password is in any topic, table, log or backup', async () => {
  tokens.push(await api('PUT', 'acl/token', { Type: 'client', Policies: ['none'] }));
  // Refusals are the likeliest to repeat what they were sent.
  const denied = await runNomad(env.NOMAD_ADDR!, ['var', 'put', 'x', `${ITEM}=${VALUE}`], {
    env: { ...env, NOMAD_TOKEN: tokens[1]!.SecretID },
  });
  expect(denied.output).toContain('Permission denied');
  await expect(api('PUT', 'var/nomad/reserved', { Items: { [ITEM]: VALUE } })).rejects.toThrow('reserved');
  const archive = join(scratch, 'backup');
  await drover('backup', archive);
  await api('GET', 'acl/tokens');

  const places: Record<string, [string, Buffer][]> = {
    // The broker's own files, which hold every record of every topic. Only snapshots are compressed.
    topics: topics(),
    snapshots: await until(
      () => snapshots().some(([, bytes]) => bytes.includes('nomad/jobs/secretive')) && snapshots(),
    ),
    tables: await tables(),
    logs: [
      ...filesUnder(join(dataDir, 'logs'), /\.log$/),
      ...filesUnder(join(dataDir, 'members'), /^[^/]+\/agent\.log$/),
      ['dev', Buffer.from(dev.process!.output)],
    ],
    backup: [['archive', gunzipSync(readFileSync(archive))]],
  };
  const holding = (texts: string[], among = Object.values(places).flat()) =>
    among.filter(([, bytes]) => texts.some((text) => bytes.includes(text))).map(([name]) => name);

  // The search does find what is not secret.
  for (const kind of ['topics', 'tables', 'backup']) {
    expect(holding(['nomad/jobs/secretive'], places[kind])).not.toEqual([]);
  }
  expect(holding([tokens[1]!.AccessorID], places.topics)).not.toEqual([]);
  expect(holding([tokens[0]!.AccessorID], places.snapshots)).not.toEqual([]);
  expect(holding(['"level":20'], places.logs)).not.toEqual([]);
  expect(holding(['Registered with the API'], places.logs)).toHaveLength(2);

  const secrets = [
    ITEM,
    VALUE,
    ...tokens.map(({ SecretID }) => SecretID),
    ...[keyFile, join(scratch, 'old.key'), join(dataDir, 'join.token')].map((file) =>
      readFileSync(file, 'utf8').trim(),
    ),
    new URL(dev.state.databaseUrl!).password,
    'PRIVATE KEY',
  ];
  for (const secret of secrets) {
    const forms = [
      secret,
      ...(['base64', 'hex'] as const).map((form) => Buffer.from(secret).toString(form).slice(0, -4)),
    ];
    expect([secret, holding(forms)]).toEqual([secret, []]);
  }
});
