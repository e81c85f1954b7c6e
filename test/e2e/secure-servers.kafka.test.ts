import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pino from 'pino';
import { openKafkaTopics, type KafkaSecurity } from '#libs/log';
import { findKafka } from '../../apps/cli/src/dev/kafka-programs.js';
import { prepareKafka } from '../../apps/cli/src/dev/kafka.js';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { Authority, tlsFiles } from '../../libs/transport/src/testing/authority.js';
import { ApiClient } from '../support/api-client.js';
import { DroverProcess, runDrover } from '../support/drover-process.js';
import { alterSettings, type TestKafka } from '../support/kafka.js';
import { startPostgres, type TestPostgres } from '../support/postgres.js';
import { startServer } from '../support/server.js';
import { until } from '../support/until.js';

const PASSWORD = 'open-sesame';
const scratch = mkdtempSync(join(tmpdir(), 'drover-secure-'));
const [ours, other] = [new Authority(scratch), new Authority(scratch)];
const { ca } = ours;
const client = ours.issue('client');
const at = { PLAINTEXT: '', CONTROLLER: '', SSL: '', SASL_SSL: '' };
const running: DroverProcess[] = [];
let kafka: TestKafka;
let postgres: TestPostgres;

/** One broker with a listener of each kind. SSL requires a client certificate. */
async function startSecureKafka(): Promise<TestKafka> {
  const [port, controllerPort] = [await freePort(), await freePort()];
  const ports = { PLAINTEXT: port, CONTROLLER: controllerPort, SSL: await freePort(), SASL_SSL: await freePort() };
  for (const [name, each] of Object.entries(ports)) at[name] = `127.0.0.1:${each}`;
  const listeners = Object.entries(at).map(([name, address]) => `${name}://${address}`);
  const { cert, key } = ours.issue('broker');
  writeFileSync(join(scratch, 'broker.pem'), readFileSync(key, 'utf8') + readFileSync(cert, 'utf8'));
  const modules = 'org.apache.kafka.common.security';
  const settings = `
listeners=${listeners.join()}
advertised.listeners=${listeners.join()}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=${join(scratch, 'broker.pem')}
ssl.truststore.type=PEM
ssl.truststore.location=${ca}
listener.name.ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=${modules}.plain.PlainLoginModule required user_drover="${PASSWORD}";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=${modules}.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=${modules}.scram.ScramLoginModule required;
`;
  const server = await startServer('kafka', 'kill', async (place) => {
    const prepared = await prepareKafka(await findKafka(), { ...place, port, controllerPort });
    appendFileSync(join(place.directory, 'server.properties'), settings);
    return prepared;
  });
  kafka = server;
  const addUser = (bits: number) =>
    alterSettings(server, 'users', 'drover', '--add-config', `SCRAM-SHA-${bits}=[password=${PASSWORD}]`);
  await Promise.all([256, 512].map(addUser));
  return server;
}

beforeAll(async () => {
  await Promise.all([startSecureKafka(), startPostgres().then((server) => (postgres = server))]);
});

afterAll(async () => {
  await Promise.all(running.map((each) => each.signal('SIGKILL')));
  await Promise.all([kafka?.stop(), postgres?.stop()]);
  rmSync(scratch, { recursive: true });
});

const logger = pino({ enabled: false });
const tls = tlsFiles({ ca });
const sasl = (mechanism, password = PASSWORD) => ({ mechanism, username: 'drover', password });
const open = (listener: string, security: KafkaSecurity, waitMs?: number) =>
  openKafkaTopics({ brokers: [at[listener]], security, region: 'probe', logger, waitMs });

test.each(['plain', 'scram-sha-256', 'scram-sha-512'])(
  'SASL %s takes the password, and no other',
  async (mechanism) => {
    const topics = await open('SASL_SSL', { tls, sasl: sasl(mechanism) });
    const end = await topics.endOffset('commands');
    await topics.append('commands', [mechanism]);
    expect(await topics.endOffset('commands')).toBe(end + 1);
    await topics.close();
    const { message } = await open('SASL_SSL', { tls, sasl: sasl(mechanism, 'mistaken') }).catch((error) => error);
    expect(message).toMatch(/^Kafka at .* user name or password is wrong/);
    expect(message).not.toContain('mistaken');
  },
);

// After waiting, the message would begin with "Gave up".
test.each<[string, string, KafkaSecurity, string]>([
  ['the wrong CA', 'SSL', { tls: tlsFiles({ ca: other.ca, ...client }) }, 'not signed by a CA'],
  ['the wrong name', 'SSL', { tls: tlsFiles({ ca, ...client }, { serverName: 'other.test' }) }, 'another name'],
  ['no certificate', 'SSL', { tls }, 'client certificate'],
  ["a stranger's certificate", 'SSL', { tls: tlsFiles({ ca, ...other.issue('stranger') }) }, 'client certificate'],
  ['no TLS', 'SSL', {}, 'Give --kafka-tls'],
  ['SASL that is not wanted', 'PLAINTEXT', { sasl: sasl('plain') }, 'takes no SASL'],
])('%s is refused without waiting', async (_, listener, security, cause) => {
  await expect(open(listener, security)).rejects.toThrow(new RegExp(`^Kafka at .*${cause}`));
});

test('a broker that only hangs up gets a hint', async () => {
  for (const [listener, hint] of Object.entries({ SASL_SSL: 'require SASL', PLAINTEXT: 'speak TLS' })) {
    // On a loaded machine, the one try may time out instead.
    await until(() =>
      expect(open(listener, { tls }, 1))
        .rejects.toThrow(hint)
        .then(() => true),
    );
  }
});

test('every command reaches Kafka by its flags, and no password shows', async () => {
  const url = new URL(postgres.url);
  const passwordFile = join(scratch, 'password');
  writeFileSync(passwordFile, `${PASSWORD}\n`);
  const certified = [
    `--kafka-brokers=${at.SSL}`,
    `--kafka-ca=${ca}`,
    `--kafka-cert=${client.cert}`,
    `--kafka-key=${client.key}`,
  ];
  const scram = [
    `--kafka-brokers=${at.SASL_SSL}`,
    `--kafka-ca=${ca}`,
    '--kafka-sasl=SCRAM-SHA-512',
    '--kafka-username=drover',
  ];
  const env = { DROVER_KAFKA_PASSWORD: PASSWORD, DROVER_LOG_LEVEL: 'debug' };
  const port = await freePort();
  const api = ['api', ...scram, `--port=${port}`, `--database-url=${postgres.url}`];

  const refused = await runDrover(api, { env: { ...env, DROVER_DATABASE_PASSWORD: 'mistaken' } });
  expect(refused).toMatchObject({ code: 1, output: expect.stringContaining('password authentication failed') });
  running.push(
    new DroverProcess(api, { env }),
    new DroverProcess(['reconciler', ...certified]),
    new DroverProcess(['drainer', ...scram, `--kafka-password-file=${passwordFile}`]),
    new DroverProcess(['provisioner', ...scram], { env }),
  );
  for (const service of running) await service.until('it to be up', () => service.output.includes(' is up'));
  await new ApiClient(`http://127.0.0.1:${port}`).put('/v1/namespace/secure', {});

  const archive = join(scratch, 'backup');
  expect((await runDrover(['backup', archive, `--address=http://127.0.0.1:${port}`])).code).toBe(0);
  const [verified, restored] = await Promise.all([
    runDrover(['verify', ...scram, `--database-url=${postgres.url.replace(`:${url.password}`, '')}`], {
      env: { ...env, DROVER_DATABASE_PASSWORD: url.password },
    }),
    runDrover(['restore', archive, ...certified]),
  ]);
  expect(verified.output).toContain('OK: they agree');
  expect(restored.output).toMatch(/already holds/);

  const commandLines = running.map(({ pid }) => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
  expect(commandLines[0]).toContain('--database-url=***');
  const shown = [...commandLines, ...[refused, verified, ...running].map(({ output }) => output)].join('\n');
  expect([PASSWORD, url.password, 'mistaken'].filter((secret) => shown.includes(secret))).toEqual([]);
});
