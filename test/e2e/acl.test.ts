import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import kafkajs from 'kafkajs';
import { WebSocket } from 'ws';
import { preferably, freePort, until } from '../support/cluster.js';
import { DevRunner } from '../support/dev-runner.js';
import { DroverProcess, runDrover } from '../support/drover-process.js';
import { runNomad } from '../support/nomad.js';

const WRITER = 'namespace "default" { policy = "write" }';

const job = (name: string, template: string) => `
  job "${name}" {
    group "g" {
      reschedule {
        attempts  = 0
        unlimited = false
      }
      task "t" {
        driver = "raw_exec"
        config {
          command = "/bin/sh"
          args    = ["-c", "cat local/out; env; exec sleep 600"]
        }
        template {
          destination = "local/out"
          data        = ${JSON.stringify(template)}
        }
      }
    }
  }`;

describe.each(preferably('kafka'))('ACLs on the %s stack', (stack) => {
  let [directory, root, allocId] = ['', '', ''];
  let dev: DevRunner;
  const secrets: string[] = [];

  const as = (NOMAD_TOKEN: string, line: string, input?: string) =>
    runNomad(dev.url, line.split(' '), { env: { NOMAD_TOKEN }, input });

  async function ok(line: string, input?: string, token = root) {
    const { code, stdout, output } = await as(token, line, input);
    if (code !== 0) throw new Error(`nomad ${line}: ${output}`);
    return stdout;
  }

  async function api(path: string, method = 'GET', body?: object) {
    const answer = await fetch(`${dev.url}/v1/${path}`, {
      method,
      body: JSON.stringify(body),
      headers: { 'X-Nomad-Token': root },
    });
    return JSON.parse((await answer.text()) || 'null');
  }

  async function grant(name: string, Rules: string) {
    await api(`acl/policy/${name}`, 'PUT', { Rules });
    const token = await api('acl/token', 'PUT', { Name: name, Type: 'client', Policies: [name] });
    secrets.push(token.SecretID);
    return token;
  }

  beforeAll(async () => {
    directory = await mkdtemp(join(tmpdir(), 'drover-acl-'));
    dev = new DevRunner(stack, join(directory, 'dev'), await freePort(), 1, ['--inbox-policy=inbox'], {
      DROVER_ACL: 'true',
    });
    await dev.start();
    expect((await as('', 'node status')).output).toContain('Permission denied');
    root = JSON.parse(await ok('acl bootstrap -json')).SecretID;
    secrets.push(root, (await readFile(join(dev.dataDir, 'join.token'), 'utf8')).trim());
  });

  afterAll(async () => {
    await dev.stop();
    await rm(directory, { recursive: true, force: true });
  });

  test("dev's own node and a fleet's member join", async () => {
    await api('fleet', 'PUT', { NodePools: [{ Name: 'blue', Replicas: 1, Joins: 'blue', Provider: 'process' }] });
    await until(async () => (await api('fleet')).Converged);
    expect((await api('nodes')).map(({ Status }: { Status: string }) => Status)).toEqual(['ready', 'ready']);
  });

  if (stack === 'kafka') {
    test('the inbox topic acts under its policy', async () => {
      const kafka = new kafkajs.Kafka({ brokers: dev.state.brokers ?? [], logLevel: kafkajs.logLevel.NOTHING });
      const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      const consumer = kafka.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100 });
      const receipts = new Map<string, { data: object }>();
      await Promise.all([producer.connect(), consumer.connect()]);
      await consumer.subscribe({ topic: 'drover.global.receipts', fromBeginning: true });
      await consumer.run({
        eachMessage: async ({ message }) => void receipts.set(String(message.key), JSON.parse(String(message.value))),
      });
      async function applyPool(subject: string) {
        const event = {
          specversion: '1.0',
          id: randomUUID(),
          source: '/ci',
          type: 'drover.pool.apply',
          subject,
          data: {},
        };
        await producer.send({ topic: 'drover.global.inbox', messages: [{ value: JSON.stringify(event) }] });
        return (await until(() => receipts.get(event.id))).data;
      }
      try {
        expect(await applyPool('ci-1')).toMatchObject({
          Status: 'refused',
          Error: expect.stringContaining('--inbox-policy'),
        });
        await api('acl/policy/inbox', 'PUT', { Rules: 'node_pool "ci-*" { policy = "write" }' });
        expect(await applyPool('ci-1')).toMatchObject({ Status: 'accepted' });
        expect(await applyPool('other')).toMatchObject({
          Status: 'refused',
          Error: expect.stringMatching(/Permission denied$/),
        });
      } finally {
        await Promise.all([producer.disconnect(), consumer.disconnect()]);
      }
    });
  } else {
    test('the CLI manages policies, roles and tokens', async () => {
      expect((await as('', 'acl bootstrap')).output).toContain('ACL bootstrap already done (reset index:');
      await ok('acl policy apply -description=writes writer -', WRITER);
      expect(await ok('acl policy info writer')).toContain(WRITER);
      expect(await ok('acl policy list')).toContain('writes');

      const role = JSON.parse(await ok('acl role create -json -name=staff -policy=writer'));
      await ok(`acl role update -description=everyone ${role.ID}`);
      expect(await ok('acl role info -by-name staff')).toContain('everyone');
      expect(await ok('acl role list')).toContain(role.ID);

      const token = JSON.parse(await ok('acl token create -json -name=ann -role-name=staff -ttl=1h'));
      await ok(`acl token update -name=anna ${token.AccessorID}`);
      expect(await ok(`acl token info ${token.AccessorID}`)).toMatch(/anna[^]*staff/);
      expect(await ok('acl token list')).toContain('anna');
      expect(await ok('acl token self', undefined, token.SecretID)).toContain(token.SecretID);
      expect(await ok('acl policy self', undefined, token.SecretID)).toContain('writer');

      for (const what of [`token delete ${token.AccessorID}`, `role delete ${role.ID}`, 'policy delete writer'])
        await ok(`acl ${what}`);
      expect((await as(token.SecretID, 'job status')).output).toContain('Permission denied');
      expect((await as(root, 'acl auth-method list')).output).toContain('does not support auth methods');
    });

    test('an agent joins with a token that may write nodes, and comes back without one', async () => {
      const [weak, joiner] = [
        await grant('weak', 'node { policy = "read" }'),
        await grant('joiner', 'node { policy = "write" }'),
      ];
      const args = ['agent', `--address=${dev.url}`, `--data-dir=${join(directory, 'agent')}`, '--name=own'];
      const refusal = { code: 1, output: expect.stringContaining('Permission denied') };
      const register = async (NOMAD_TOKEN: string) => {
        const agent = new DroverProcess([...args, '--node-pool=own'], { env: { NOMAD_TOKEN } });
        await agent.until('the node to register', () => agent.output.includes('Registered with the API'));
        await agent.signal('SIGTERM');
        expect(agent.output).not.toContain(joiner.SecretID);
      };
      expect(await runDrover(args, { env: { NOMAD_TOKEN: weak.SecretID } })).toMatchObject(refusal);
      await register(joiner.SecretID);
      await api(`acl/token/${joiner.AccessorID}`, 'DELETE');
      await register('');
      expect(await runDrover([...args, '--node-pool=default'], { env: { NOMAD_TOKEN: '' } })).toMatchObject(refusal);
    });

    test("a task reads its job's variables and consul/, no others, and has no token", async () => {
      const { SecretID } = await grant('deployer', WRITER);
      for (const path of ['nomad/jobs/app', 'consul/colour', 'shared'])
        await api(`var/${path}`, 'PUT', { Items: { value: `in-${path}` } });
      const read = (path: string) => `{{ with nomadVar "${path}" }}{{ .value }}{{ end }}`;
      await ok('job run -detach -', job('app', `${read('nomad/jobs/app')} {{ key "colour" }}`), SecretID);
      await ok('job run -detach -', job('nosy', read('shared')), SecretID);
      allocId = await until(
        async () =>
          (await api('job/app/allocations')).find(
            ({ ClientStatus }: { ClientStatus: string }) => ClientStatus === 'running',
          )?.ID,
      );
      const output = await until(
        async () => /.*NOMAD_.*/s.exec(await ok(`alloc logs ${allocId}`, undefined, SecretID))?.[0],
      );
      expect(output).toContain('in-nomad/jobs/app in-consul/colour');
      expect(secrets.filter((secret) => output.includes(secret))).toEqual([]);
      await until(async () => JSON.stringify(await api('job/nosy/allocations')).includes('Permission denied'));
      expect((await as(SecretID, `alloc exec -i=false ${allocId} true`)).output).toContain('403');
    });

    test('exec takes a token in its first frame, and ends with it, as a followed log does', async () => {
      const token = await grant(
        'shell',
        'namespace "default" { capabilities = ["alloc-exec", "alloc-node-exec", "read-logs"] }',
      );
      async function exec(auth_token: string) {
        const query = new URLSearchParams({
          task: 't',
          command: '["sh","-c","echo up; sleep 600"]',
          ws_handshake: 'true',
        });
        const socket = new WebSocket(
          `${dev.url.replace('http', 'ws')}/v1/client/allocation/${allocId}/exec?${query.toString()}`,
        );
        await once(socket, 'open');
        socket.send(JSON.stringify({ version: 1, auth_token }));
        return { socket, reason: once(socket, 'close').then(([, reason]) => String(reason)) };
      }
      expect(await (await exec('')).reason).toBe('Permission denied');
      const session = await exec(token.SecretID);
      await once(session.socket, 'message');
      const log = await fetch(`${dev.url}/v1/client/fs/logs/${allocId}?task=t&type=stdout&follow=true`, {
        headers: { 'X-Nomad-Token': token.SecretID },
      });
      const logEnd = log.text().catch(() => 'cut');
      await api(`acl/token/${token.AccessorID}`, 'DELETE');
      expect([await session.reason, await logEnd]).toEqual(['Permission denied', 'cut']);
    });
  }

  test("drover's own commands send the token", async () => {
    const backUp = (NOMAD_TOKEN: string) =>
      runDrover(['backup', `--address=${dev.url}`, join(directory, 'backup')], { env: { NOMAD_TOKEN } });
    expect((await backUp('')).output).toContain('Permission denied');
    expect(await backUp(root)).toMatchObject({ code: 0 });
  });

  test('no secret is in any topic, table or log', async () => {
    const entries = await readdir(dev.dataDir, { recursive: true, withFileTypes: true });
    const holders: string[] = [];
    for (const { parentPath, name } of entries.filter((entry) => entry.isFile() && !entry.name.endsWith('index'))) {
      const bytes = await readFile(join(parentPath, name)).catch(() => Buffer.alloc(0));
      if (secrets.some((secret) => bytes.includes(secret))) holders.push(name);
    }
    expect(holders).toEqual(['join.token']);
  });
});
