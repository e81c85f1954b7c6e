import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { AGENT_PATH } from '#libs/client';
import { dial } from '../../apps/agent/src/link/dial.js';
import { Peers } from '../../apps/api/src/regions/peers.js';
import { Remote } from '../../apps/cli/src/remote/remote.js';
import { Authority, tlsFiles } from '../../libs/transport/src/testing/authority.js';
import { until } from '../support/until.js';
import { Api } from './testing/api.js';
import { jobFile, Region } from './testing/region.js';

const scratch = mkdtempSync(join(tmpdir(), 'drover-transport-'));
const [ours, other] = [new Authority(scratch), new Authority(scratch)];
const { ca } = ours;
const served = ours.issue('server', { names: 'IP:127.0.0.1,DNS:certified.test' });
const files = tlsFiles({ ca, ...served });
const client = tlsFiles({ ca, ...ours.issue('client') });
const UPGRADE = {
  Connection: 'Upgrade',
  Upgrade: 'websocket',
  'Sec-WebSocket-Version': '13',
  'Sec-WebSocket-Key': 'a'.repeat(22) + '==',
};
let region: Region;
let api: Api;
let address: string;

function send(path: string, options: object = {}, body?: string) {
  return new Promise<{ status?: number; headers: object; text: string }>((resolve, reject) => {
    request(address + path, { agent: false, servername: '', ...client.forClient(), ...options }, (answer) =>
      resolve(text(answer).then((all) => ({ status: answer.statusCode, headers: answer.headers, text: all }))),
    )
      .on('upgrade', ({ headers }, socket) => (socket.destroy(), resolve({ status: 101, headers, text: '' })))
      .on('error', reject)
      .end(body);
  });
}

beforeAll(async () => {
  region = await Region.start();
  const options = { tls: { files, verifyClients: true }, allowedHosts: ['allowed.test'] };
  api = await Api.listen(region, { directory: region.directory }, options as object);
  address = `https://127.0.0.1:${api.running.port}`;
  await until(async () => (await send('/v1/jobs')).status === 200);
});

afterAll(async () => {
  // One that never begins its handshake must not hold the stop up.
  await once(
    connect(api.running.port, '127.0.0.1').on('error', () => undefined),
    'connect',
  );
  await api.running.stop();
  await region.stop();
  rmSync(scratch, { recursive: true });
});

describe('TLS', () => {
  test.each([
    ['the wrong CA', tlsFiles({ ca: other.ca }), 'its certificate is not signed by a CA'],
    ['the wrong name', tlsFiles({ ca }, { serverName: 'elsewhere.test' }), 'is for another name'],
    ['no certificate', tlsFiles({ ca }), 'requires a client certificate'],
    [
      "a stranger's certificate",
      tlsFiles({ ca, ...other.issue('stranger') }),
      'refuses the client: its certificate is not signed',
    ],
    ["a server's certificate", tlsFiles({ ca, ...ours.issue('web', { usage: 'serverAuth' }) }), 'extended key usage'],
    ['plain HTTP', undefined, 'Use an https:// address'],
  ])('the CLI, an agent and a peer with %s are told so', async (_, tls, cause) => {
    const url = tls ? address : address.replace('https', 'http');
    await expect(new Remote({ address: url, tls }).json('GET', 'jobs')).rejects.toThrow(cause);
    expect(await new Promise((fail) => dial(new URL(url.replace('http', 'ws') + AGENT_PATH), tls, fail))).toContain(
      cause,
    );
    const peers = new Peers('eu', 'global', new Map([['global', url]]), undefined, tls);
    await expect(peers.read('global', { url: '/v1/jobs', patienceMs: 60_000 })).rejects.toThrow(cause);
  });

  test('a peer with a certificate is answered, and so is a request that offers an upgrade in vain', async () => {
    const peers = new Peers('eu', 'global', new Map([['global', address]]), undefined, client);
    expect(await peers.read('global', { url: '/v1/regions', patienceMs: 60_000 })).toBe('["global"]');
    expect((await send('/v1/regions', { headers: { Connection: 'Upgrade', Upgrade: 'h2c' } })).text).toBe('["global"]');
  });

  test('a client that keeps sessions, and has no certificate, is refused every time', async () => {
    const options = { ...tlsFiles({ ca }).forClient(), agent: new Agent({ maxCachedSessions: 10 }) };
    for (let turn = 0; turn < 3; turn++) expect((await send('/v1/jobs', options)).status).toBe(403);
  });
});

describe('a web page', () => {
  const rebound = { Host: 'page.test:4646', Origin: 'http://page.test:4646' };
  test.each([
    ['a form', { Origin: 'http://page.test', 'Content-Type': 'text/plain' }],
    ['a sandboxed frame', { Origin: 'null' }],
    ['another local port', { Origin: 'https://127.0.0.1:1' }],
    ['a link or an image', { 'Sec-Fetch-Site': 'cross-site' }],
    ['a sibling site', { 'Sec-Fetch-Site': 'same-site' }],
    ['DNS rebinding', rebound],
    ['DNS rebinding, without an Origin', { Host: rebound.Host }],
  ])('cannot write, read or open a WebSocket by %s', async (_, headers) => {
    const answers = [
      await send('/v1/jobs', { method: 'POST', headers }, JSON.stringify({ Job: jobFile('from-a-page') })),
      await send('/v1/jobs', { headers }),
      await send('/v1/client/allocation/any/exec', { headers: { ...UPGRADE, ...headers } }),
      await send(AGENT_PATH, { headers: { ...UPGRADE, ...headers } }),
    ];
    for (const answer of answers)
      expect(answer).toMatchObject({ status: 403, text: expect.stringMatching(/origin|rebinding/) });
    expect((await send('/v1/job/from-a-page')).status).toBe(404);
  });

  test.each(['localhost:1', 'allowed.test', 'certified.test:443'])(
    'is not suspected behind the name %s',
    async (Host) => {
      expect((await send('/v1/jobs', { headers: { Host, 'Sec-Fetch-Site': 'none' } })).status).toBe(200);
      expect((await send(AGENT_PATH, { headers: { ...UPGRADE, Host } })).status).toBe(101);
    },
  );

  test.each(['jobs', 'nowhere', 'operator/snapshot'])('is never made of the answer to /v1/%s', async (route) => {
    expect((await send(`/v1/${route}`)).headers).toMatchObject({
      'x-content-type-options': 'nosniff',
      'content-security-policy': expect.stringContaining('sandbox'),
    });
  });
});

test('a reload serves the new certificate, unless it is bad', async () => {
  const renewed = ours.issue('renewed', { names: 'DNS:renewed.test' });
  copyFileSync(renewed.cert, served.cert);
  expect(() => files.reload()).toThrow('is not the key of');
  expect((await send('/v1/jobs')).status).toBe(200);
  copyFileSync(renewed.key, served.key);
  files.reload();
  expect((await send('/v1/jobs', { servername: 'renewed.test' })).status).toBe(200);
});
