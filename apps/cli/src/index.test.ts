import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { DroverProcess, runDrover } from '../../../test/support/drover-process.js';
import { freePort } from './dev/ports.js';

let cwd;
beforeEach(() => void (cwd = mkdtempSync(join(tmpdir(), 'drover-cli-'))));
afterEach(() => rmSync(cwd, { recursive: true, force: true }));

const agent = 'agent --address http://127.0.0.1:1 --data-dir d';

test.each([
  ['dev --port 70000', {}, '--port must be a whole number from 1 to 65535, not "70000".'],
  ['dev --nodes -1', {}, '--nodes must be a whole number from 0 to 64'],
  ['dev', { DROVER_NODES: 'many' }, 'DROVER_NODES must be a whole number'],
  ['dev --node-timeout 15', {}, '--node-timeout must be a duration'],
  ['dev --kafka-port 9092', {}, '--kafka-port needs --kafka.'],
  ['dev --frobnicate', {}, "unknown option '--frobnicate'"],
  ['dev --region eu.west', {}, '--region must be a name of 1 to 63 letters'],
  ['dev --peer eu', {}, '--peer must be REGION=URL'],
  ['dev', { DROVER_PEER: 'eu=http://127.0.0.1:1,eu=http://127.0.0.1:2' }, 'gives the region "eu" two URLs'],
  ['dev --region eu --authoritative-region us', {}, 'add --peer us=URL.'],
  ['dev --create-script missing', {}, '--create-script must be the path of an executable file'],
  ['dev --list-script /bin/true', {}, 'needs all of --create-script, --list-script and --delete-script.'],
  ['provisioner --kafka-brokers 127.0.0.1:1 --process-dir d', {}, 'Give --address or set DROVER_ADDRESS.'],
  ['api --kafka-brokers 127.0.0.1:1', {}, 'Give --database-url or set DROVER_DATABASE_URL.'],
  ['reconciler', {}, 'Give --kafka-brokers or set DROVER_KAFKA_BROKERS.'],
  ['drainer', { DROVER_KAFKA_BROKERS: '127.0.0.1' }, 'DROVER_KAFKA_BROKERS must be HOST:PORT'],
  ['agent --address 127.0.0.1:1 --data-dir d', {}, '--address must be a URL'],
  [`${agent} --node-pool all`, {}, 'not the built-in pool "all"'],
  [`${agent} --meta rack`, {}, '--meta must be KEY=VALUE, not "rack".'],
  [`${agent} --memory 2GB`, {}, '--memory must be a whole number'],
])('drover %s with %j is refused in one line, and writes nothing', async (line, env, message) => {
  const { code, output } = await runDrover(line.split(' '), { env, cwd });
  expect(output).toMatch(/^drover: .*\n$/);
  expect(output).toContain(message);
  expect(code).toBe(1);
  expect(readdirSync(cwd)).toEqual([]);
});

test('dev names a port that is in use', async () => {
  const port = await freePort();
  const other = createServer().listen(port, '127.0.0.1');
  try {
    const { code, output } = await runDrover(['dev', '--port', String(port)], { cwd });
    expect(output).toMatch(new RegExp(`^drover: Port ${port} on 127.0.0.1 is in use.*--port.\n$`));
    expect(code).toBe(1);
  } finally {
    other.close();
  }
});

test('dev says how to get a missing Postgres', async () => {
  const args = ['dev', '--kafka', '--port', String(await freePort())];
  const { code, output } = await runDrover(args, { cwd, env: { DROVER_POSTGRES_BIN: cwd } });
  expect(output).toContain('does not hold the programs initdb and postgres');
  expect(code).toBe(1);
});

test('an agent answers on its health port, stops on SIGTERM, and loads no server code', async () => {
  const [apiPort, healthPort] = [await freePort(), await freePort()];
  const args = ['agent', `--address=http://127.0.0.1:${apiPort}`, '--data-dir=node', `--health-port=${healthPort}`];
  // V8's coverage files list every script that was loaded.
  const drover = new DroverProcess(args, { cwd, env: { NODE_V8_COVERAGE: join(cwd, 'coverage') } });
  try {
    await drover.until('health', async () => (await fetch(`http://127.0.0.1:${healthPort}/health`)).ok);
  } finally {
    expect(await drover.signal('SIGTERM')).toBe(0);
  }
  const loaded = readdirSync(join(cwd, 'coverage'))
    .flatMap((file) => JSON.parse(readFileSync(join(cwd, 'coverage', file), 'utf8')).result)
    .map(({ url }) => url);
  expect(loaded.some((url) => url.includes('/apps/agent/'))).toBe(true);
  expect(loaded.filter((url) => /@nestjs|kafkajs|typeorm|pglite|\/apps\/(api|reconciler)\//.test(url))).toEqual([]);
});
