import { request, ServerResponse, type ClientRequest, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Agents } from '../agent/testing/agents.js';
import { until } from '../support/until.js';
import { Api } from './testing/api.js';
import { jobFile, Region, TEST_TIMEOUT_MS } from './testing/region.js';

const MIB = 1024 * 1024;

jest.setTimeout(TEST_TIMEOUT_MS);
let region: Region;
let api: Api;
let agents: Agents;
let opened: { destroy(): unknown }[] = [];

const startAgent = (name: string) => agents.start(name, [`http://127.0.0.1:${api.running.port}`]);

beforeAll(async () => {
  region = await Region.start();
  api = await Api.start(region, { directory: region.directory });
  agents = new Agents(region.log, region.directory);
});

function hangUp(): void {
  for (const each of opened) each.destroy();
  opened = [];
}

afterEach(() => {
  hangUp();
  jest.restoreAllMocks();
});

afterAll(async () => {
  await agents.powerOff();
  await api.running.stop();
  await region.stop();
});

/** A request that the test ends, or does not, and whose answer nobody reads until asked. */
function begin(method: string, route: string, headers = {}): { sent: ClientRequest; head: Promise<IncomingMessage> } {
  const sent = request({
    host: '127.0.0.1',
    port: api.running.port,
    method,
    path: `/v1/${route}`,
    agent: false,
    headers,
  });
  opened.push(sent.on('error', () => {}));
  return { sent, head: new Promise((resolve) => sent.once('response', resolve)) };
}

function expectBusy(answer: IncomingMessage | undefined): void {
  expect([answer?.statusCode, answer?.headers['retry-after']]).toEqual([429, '1']);
}

describe('a request', () => {
  test('that declares too long a body is refused without it', async () => {
    const { sent, head } = begin('PUT', 'jobs', { 'content-length': 10 ** 12 });
    sent.flushHeaders();
    expect((await head).statusCode).toBe(413);
  });

  test('in chunks is refused once it passes the limit, though it never ends', async () => {
    const { sent, head } = begin('PUT', 'jobs');
    sent.write(Buffer.alloc(3 * MIB + 1, ' '));
    expect(await text(await head)).toMatch(/too large: the limit is 3145728/);
  });

  test('in many small chunks is read whole', async () => {
    const { sent, head } = begin('PUT', 'validate/job');
    for (const character of JSON.stringify({ Job: jobFile('a', { Meta: { a: 'é'.repeat(3000) } }) }))
      sent.write(character);
    sent.end();
    expect(JSON.parse(await text(await head))).toMatchObject({ Error: '' });
  });

  test('that is compressed is refused by name, and never inflated', async () => {
    const answer = await api.send('PUT', 'jobs', gzipSync(Buffer.alloc(8 * MIB)), {
      headers: { 'content-encoding': 'gzip' },
    });
    expect(answer).toMatchObject({ status: 400, text: expect.stringContaining('Content-Encoding "gzip"') });
  });

  test.each([
    ['URL', `jobs?prefix=${'a'.repeat(MIB)}`, {}],
    ['header', 'jobs', { 'x-long': 'a'.repeat(20_000) }],
  ])('with a huge %s is told the limit', async (_what, route, headers) => {
    expect(await api.get(route, { headers })).toMatchObject({ status: 400, text: expect.stringContaining('16384') });
  });

  test('that is not HTTP is still answered', async () => {
    expect(await text(connect(api.running.port, '127.0.0.1').end('nonsense\r\n\r\n'))).toMatch(/^HTTP\/1.1 400/);
  });

  test.each([
    ['is nested too deeply', `${'['.repeat(100_000)}${']'.repeat(100_000)}`, /64 levels/],
    ['has too many groups', { Job: { ID: 'a', TaskGroups: Array(257).fill({}) } }, /at most 256/],
    ['asks for too many copies', { Job: jobFile('a', { count: 50_001 }) }, /50000/],
  ])('that %s is told the limit', async (_what, body, message) => {
    expect(await api.send('PUT', 'jobs', body)).toMatchObject({ status: 400, text: expect.stringMatching(message) });
  });
});

describe('under overload', () => {
  test('bodies that stall fill their room, ordinary writes go on, and the room comes back', async () => {
    const filling = Buffer.alloc(2 * MIB, ' ');
    const heads = Array.from({ length: 20 }, () => {
      const { sent, head } = begin('PUT', 'jobs');
      sent.write(filling);
      return head;
    });
    expectBusy(await Promise.race(heads));
    await api.put('jobs', { Job: jobFile('ordinary', { count: 0, Meta: { a: 'a'.repeat(20_000) } }) });

    const statuses = (await Promise.all(heads)).map(({ statusCode }) => statusCode);
    expect(new Set(statuses)).toEqual(new Set([408, 429]));
    await api.put('validate/job', `{}${filling.toString()}`);
  });

  test('answers that nobody reads fill their room, small reads go on, and the room comes back', async () => {
    for (let n = 0; n < 24; n++) await region.run(jobFile(`wide-${n}`, { count: 0, Meta: { a: 'a'.repeat(500_000) } }));
    // The server would give up on these readers if this machine were slow enough.
    jest.spyOn(ServerResponse.prototype, 'setTimeout').mockReturnThis();
    let head: IncomingMessage;
    let asked = 0;
    do {
      const read = begin('GET', `jobs?meta=true&prefix=wide&per_page=${100 + asked++}`);
      read.sent.end();
      head = await read.head;
    } while (head.statusCode === 200 && asked < 40);
    expectBusy(head);
    expect(await api.ids('jobs?prefix=wide')).toHaveLength(24);
    hangUp();
    await until(async () => (await api.get('jobs?meta=true&prefix=wide')).status === 200);
  });

  test('one stream too many is refused', async () => {
    const streams = Array.from({ length: 257 }, () => begin('GET', `event/stream?index=${region.index + 1000}`));
    for (const { sent } of streams) sent.end();
    const refused = (await Promise.all(streams.map(({ head }) => head))).filter(({ statusCode }) => statusCode !== 200);
    expect(refused).toHaveLength(1);
    expectBusy(refused[0]);
  });

  test('plans are refused when too many wait, while an agent joins and runs a job', async () => {
    await region.addNode('roomy', { datacenter: 'far' });
    const body = JSON.stringify({ Job: jobFile('many', { count: 2000, Datacenters: ['far'] }) });
    const plans = Array.from({ length: 400 }, () => begin('PUT', 'job/many/plan'));
    for (const { sent } of plans) sent.end(body);
    const refused = plans.map(async ({ head }) => ((await head).statusCode === 429 ? head : Promise.reject()));
    expectBusy(await Promise.any(refused));

    await region.send({ type: 'SetEligibility', nodeId: agents.node('roomy')!.id, eligible: false });
    await startAgent('joiner');
    expect((await agents.run('sleep 600')).nodeName).toBe('joiner');
    hangUp();
    await until(async () => (await api.send('PUT', 'job/few/plan', { Job: jobFile('few') })).status === 200);
  });

  test('an API whose event loop was held vouches for its nodes before it has read their heartbeats', async () => {
    const { id } = await startAgent('patient');
    const signal = region.log.signal.bind(region.log);
    let hasStalled = false;
    const afterStall = await new Promise((resolve) => {
      jest.spyOn(region.log, 'signal').mockImplementation((sent) => {
        if (sent.type !== 'NodesHeard') return signal(sent);
        if (hasStalled) resolve(sent.nodeIds);
        else if (sent.nodeIds.includes(id)) {
          hasStalled = true;
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600);
        }
        return signal(sent);
      });
    });
    expect(afterStall).toContain(id);
  });
});
