// Real agents against the real API, reconciler and file log, all in this process.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pino from 'pino';
import { WebSocket } from 'ws';
import { startAgent, stopAllTasks, type AgentOptions, type RunningAgent } from '#apps/agent';
import { startApi, type RunningApi } from '#apps/api';
import { startReconciler } from '#apps/reconciler';
import { AGENT_PATH, agentMessages, gatewayMessages, Peer, type GatewayMessage } from '#libs/client';
import { JOB_VERSION, type Allocation, type JobSpec } from '#libs/domain';
import { LogUnavailable, openFileTopics, openRegionLog, type RegionLog, type RunningService } from '#libs/log';
import { job, OBEDIENT, SECOND, shell } from '../../apps/agent/src/testing/jobs.js';
import { skipInitdb } from '../support/pglite.js';
import { until } from '../support/until.js';

const logger = pino({ enabled: false });
const root = mkdtempSync(join(tmpdir(), 'drover-gateway-'));
const agents = new Map<string, RunningAgent>();
let log: RegionLog;
let reconciler: RunningService;
let api: RunningApi;
let url: string;
let signalsGetThrough = true;
let logIsBack = Promise.resolve();
const vouchedFor: string[][] = [];

async function startNode(name: string, fields: Partial<AgentOptions> = {}): Promise<RunningAgent> {
  const node = { name, datacenter: name, nodePool: 'default', cpuMhz: 100_000, memoryMiB: 100_000, diskMiB: 100_000 };
  const options = { addresses: [url], dataDir: join(root, name), ...node, rawExec: true, version: '0', logger };
  const agent = await startAgent({ ...options, ...fields });
  agents.set(name, agent);
  return agent;
}

const nodeNamed = (name: string) => log.state.nodes.all().find((node) => node.name === name);
const allocsOf = (jobId: string) => log.state.allocationsByJob.get(`default/${jobId}`);
const filesOf = (alloc: Allocation, ...parts: string[]) => join(root, alloc.nodeName, 'alloc', alloc.id, ...parts);

async function register(spec: JobSpec): Promise<void> {
  const options = { submission: null, enforceIndex: null, preserveCounts: false, preserveResources: false };
  const { result } = await log.send({ type: 'RegisterJob', job: { v: JOB_VERSION, spec }, ...options }, 'test');
  expect(result).toMatchObject({ ok: true });
}

/** Runs one task on the node of that name, and waits until it has started. */
async function run(task: Record<string, unknown>, { group = {}, node = 'n1' } = {}): Promise<Allocation> {
  const ID = randomUUID();
  await register(job('batch', [task], { ReschedulePolicy: { Attempts: 0 }, ...group }, { ID, Datacenters: [node] }));
  return until(() => allocsOf(ID).find((alloc) => alloc.status !== 'pending'));
}

async function call(path: string, body?: object): Promise<[number, string]> {
  const response = await fetch(`${url}/v1/client/${path}`, body && { method: 'POST', body: JSON.stringify(body) });
  return [response.status, await response.text()];
}

async function open(path: string, headers = {}): Promise<IncomingMessage> {
  const [response] = await once(get(`${url}/v1/client/${path}`, { headers, agent: false }), 'response');
  return response;
}

/** A connection that speaks the protocol by hand, as a node like n1 in a datacenter of its own. */
async function connect(name: string, nodeId = randomUUID()) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}${AGENT_PATH}`);
  await once(socket, 'open');
  const link = { nodeId, heard: [] as GatewayMessage[], closed: '', socket, close: () => peer.close('done') };
  const peer = new Peer(socket, {
    incoming: gatewayMessages,
    outgoing: agentMessages,
    onMessage: (message) => message.type === 'Heartbeat' || link.heard.push(message),
    onTick: () => peer.send({ type: 'Heartbeat' }),
    onClose: (reason) => (link.closed = reason),
  });
  const profile = { ...nodeNamed('n1')!, name, datacenter: name };
  peer.send({ type: 'Hello', nodeId, secret: 's', profile, reports: [], seen: null });
  await until(() => link.heard.length > 0);
  return link;
}

beforeAll(async () => {
  log = await openRegionLog(await openFileTopics(join(root, 'log')), { region: 'global', logger });
  reconciler = await startReconciler({ log, instance: 'test', nodeTimeoutMs: 600_000, logger });
  const signal: RegionLog['signal'] = (value) => {
    if (value.type === 'NodesHeard') vouchedFor.push(value.nodeIds);
    return signalsGetThrough ? log.signal(value) : Promise.reject(new LogUnavailable('cut off'));
  };
  const caughtUp = () => logIsBack.then(() => log.caughtUp());
  const listen = { host: '127.0.0.1', port: 0, database: { directory: join(root, 'database') } };
  await skipInitdb(listen.database);
  api = await startApi({ log: { ...log, signal, caughtUp }, ...listen, version: '0', logger });
  url = `http://127.0.0.1:${api.port}`;
  await startNode('n1');
  await until(() => nodeNamed('n1')?.status === 'ready');
});

afterAll(async () => {
  for (const [name, agent] of agents) await agent.stop().then(() => stopAllTasks(join(root, name)));
  await api.stop();
  await reconciler.stop();
  await log.close();
  rmSync(root, { recursive: true });
});

describe('registration', () => {
  test('a known node counts as heard while its registration waits for the log', async () => {
    const { nodeId, close } = await connect('returning');
    close();
    vouchedFor.length = 0;
    await until(() => vouchedFor.some((nodeIds) => !nodeIds.includes(nodeId)));
    let bringBack = () => {};
    logIsBack = new Promise((resolve) => (bringBack = resolve));
    vouchedFor.length = 0;
    const again = connect('returning', nodeId);
    await until(() => vouchedFor.flat().includes(nodeId)).finally(bringBack);
    (await again).close();
  });

  test("the log holds a hash of the node's secret, and never the secret", () => {
    const { secret } = JSON.parse(readFileSync(join(root, 'n1', 'node.json'), 'utf8'));
    const files = readdirSync(join(root, 'log'), { recursive: true, withFileTypes: true }).filter((at) => at.isFile());
    const history = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')).join();
    expect([history.includes(nodeNamed('n1')!.secretHash), history.includes(secret)]).toEqual([true, false]);
  });

  test.each([
    [
      'node.json',
      () => ({ type: 'node', nodeId: nodeNamed('n1')!.id, secret: 'x', core: { model: '', mhz: 1 } }),
      /secret does not match/,
    ],
    ['log-mark.json', () => ({ type: 'log-mark', mark: { logId: 'other', index: 1 } }), /belongs to log other/],
    [
      'log-mark.json',
      () => ({ type: 'log-mark', mark: { ...log.state.position, index: 1e9 } }),
      /restored from an older copy/,
    ],
  ])('a node whose %s does not fit is refused for good (%#)', async (file, record, reason) => {
    const dataDir = mkdtempSync(join(root, 'stranger-'));
    writeFileSync(join(dataDir, file), JSON.stringify({ ...record(), v: 1 }));
    const agent = await startNode('stranger', { dataDir });
    expect((await agent.failed).message).toMatch(reason);
    await agent.stop();
    expect(nodeNamed('stranger')).toBeUndefined();
  });

  test('so is one with an invalid pool', async () => {
    expect((await (await startNode('poolless', { nodePool: 'all' })).failed).message).toMatch(/node pool "all"/);
  });

  test('a newer connection of a node replaces the older', async () => {
    const older = await connect('twice');
    const newer = await connect('twice', older.nodeId);
    expect(await until(() => older.closed)).toMatch(/newer connection/);
    expect(newer.closed).toBe('');
    newer.close();
  });

  test('a message that cannot be read closes its connection, and says why', async () => {
    const link = await connect('garbled');
    link.socket.send('{"type":"Heartbeat","v":2}');
    expect(await until(() => link.closed)).toMatch(/Heartbeat has version 2/);
  });

  test('a purged node registers again, and ends the task that was given up for lost', async () => {
    await startNode('purged');
    const alloc = await run(shell(OBEDIENT), { node: 'purged' });
    await log.send({ type: 'PurgeNode', nodeId: alloc.nodeId }, 'test');
    await until(() => log.state.allocations.get(alloc.id)?.tasks[0]?.state === 'dead');
    expect(nodeNamed('purged')).toMatchObject({ id: alloc.nodeId, status: 'ready' });
  });

  test('an API that cannot reach the log drops its agents, and takes them back when it can', async () => {
    const alloc = await run(shell(OBEDIENT));
    signalsGetThrough = false;
    await until(async () => (await call(`allocation/${alloc.id}/checks`))[0] === 503);
    writeFileSync(filesOf(alloc, 't', 'exit'), '0');
    signalsGetThrough = true;
    await until(() => log.state.allocations.get(alloc.id)?.status === 'complete');
  });
});

describe('assignments', () => {
  test('a node is sent each job version once, and then only what changes', async () => {
    const link = await connect('scripted');
    const spec = (Count: number) => job('batch', [shell('true')], { Count }, { ID: 'many', Datacenters: ['scripted'] });
    await register(spec(3));
    await until(() => link.heard.length === 3);
    const [allocId] = allocsOf('many').map((alloc) => alloc.id);
    await log.send({ type: 'StopAllocation', allocId: allocId!, skipShutdownDelay: true }, 'test');
    await until(() => link.heard.length >= 4);
    link.close();
    expect(link.heard.slice(0, 4)).toMatchObject([
      { type: 'Assignments', full: true, assignments: [], mark: { logId: log.state.position.logId } },
      { type: 'JobVersion', job: { spec: { ID: 'many' } } },
      { type: 'Assignments', full: false, assignments: [{}, {}, {}] },
      { type: 'Assignments', assignments: [{ allocId, desired: 'stop', skipShutdownDelay: true }] },
    ]);
  });

  test('many copies all report their end, and lose their directories when the log drops them', async () => {
    await register(job('batch', [shell('true')], { Count: 30 }, { ID: 'burst', Datacenters: ['n1'] }));
    await until(() => allocsOf('burst').filter((alloc) => alloc.status === 'complete').length === 30);
    const directories = allocsOf('burst').map((alloc) => filesOf(alloc));
    expect(directories.filter(existsSync)).toHaveLength(30);
    await fetch(`${url}/v1/job/burst?purge=true`, { method: 'DELETE' });
    await fetch(`${url}/v1/system/gc`, { method: 'PUT' });
    await until(() => !directories.some(existsSync));
  });
});

describe('routes', () => {
  test('logs come as frames or plain, from either end', async () => {
    const alloc = await run(shell('echo hello; echo oops >&2'));
    await until(() => log.state.allocations.get(alloc.id)?.status === 'complete');
    const logs = (query: string) => call(`fs/logs/${alloc.id}?task=t&${query}`);
    const frame = { Data: btoa('hello\n'), File: 'alloc/logs/t.stdout.0', Offset: 6 };
    expect(await logs('type=stdout')).toEqual([200, JSON.stringify(frame)]);
    expect(await logs('type=stderr&plain=true&origin=end&offset=3')).toEqual([200, 'ps\n']);
    expect(await logs('type=stdout&plain=true&offset=2')).toEqual([200, 'llo\n']);
    expect(await logs('type=both')).toEqual([400, 'must provide log type (stdout/stderr)']);
  });

  test('a followed log crosses rotation whole, also for a reader that stalls', async () => {
    const task = shell('until [ -e go ]; do sleep 0.05; done; seq 700000', { LogConfig: { MaxFileSizeMB: 1 } });
    const alloc = await run(task);
    const response = await open(`fs/logs/${alloc.id}?task=t&type=stdout&plain=true&follow=true`);
    writeFileSync(filesOf(alloc, 't', 'go'), '');
    await until(() => log.state.allocations.get(alloc.id)?.status === 'complete');
    let read = '';
    for await (const chunk of response) if ((read += chunk).endsWith('\n700000\n')) break;
    expect(read === Array.from({ length: 700_000 }, (_, i) => `${i + 1}\n`).join('')).toBe(true);
  });

  test('a followed log that is quiet sends heartbeats', async () => {
    const response = await open(`fs/logs/${(await run(shell('true'))).id}?task=t&type=stdout&follow=true`);
    let read = '';
    for await (const chunk of response) if ((read += chunk).length >= 4) break;
    expect(read).toMatch(/^(\{\})+$/);
  });

  test('restart, signal and checks reach the node', async () => {
    const Checks = [{ Name: 'up', Type: 'tcp', Interval: SECOND, Timeout: SECOND }];
    const alloc = await run(shell(OBEDIENT), {
      group: { Services: [{ Name: 'api', PortLabel: `${api.port}`, Checks }] },
    });
    const checks = await until(async () => {
      const [, body] = await call(`allocation/${alloc.id}/checks`);
      return body.includes('success') && Object.values(JSON.parse(body));
    });
    expect(checks).toMatchObject([{ Check: 'up', Service: 'api', Mode: 'healthiness', Output: 'nomad: tcp ok' }]);

    expect(await call(`allocation/${alloc.id}/restart`, { taskname: 't' })).toEqual([200, '{}']);
    expect(await call(`allocation/${alloc.id}/signal`, { Signal: 'SIGWHAT' })).toEqual([
      400,
      expect.stringContaining('SIGWHAT'),
    ]);
    expect(await call(`allocation/${alloc.id}/signal`, { Signal: 'SIGKILL' })).toEqual([200, '{}']);
    const { tasks } = await until(() => allocsOf(alloc.jobId).find(({ status }) => status === 'failed'));
    expect(tasks[0]).toMatchObject({
      restarts: 1,
      events: expect.arrayContaining([expect.objectContaining({ signal: 9 })]),
    });
    expect(await call(`allocation/${alloc.id}/restart`, {})).toEqual([409, 'Task not running']);
  });

  test('an unknown allocation or task is a 404, and an absent node a 503', async () => {
    const agent = await startNode('away');
    const alloc = await run(shell('true'), { node: 'away' });
    expect(await call(`allocation/${randomUUID()}/checks`)).toEqual([404, 'alloc not found']);
    expect(await call(`fs/logs/${alloc.id}?task=..&type=stdout`)).toEqual([
      404,
      'task ".." not found; the allocation has "t"',
    ]);
    await agent.stop();
    await until(async () =>
      /^503,Node "away" .* is not connected/.test((await call(`allocation/${alloc.id}/checks`)).join()),
    );
  });

  test('a request that offers an upgrade to HTTP/2 is served as usual', async () => {
    const response = await open(`allocation/${randomUUID()}/checks`, { Connection: 'Upgrade', Upgrade: 'h2c' });
    expect([response.statusCode, await text(response)]).toEqual([404, 'alloc not found']);
  });
});
