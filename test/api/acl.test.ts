import { subscribe } from 'node:diagnostics_channel';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import type { FastifyInstance } from 'fastify';
import { OPEN } from '../../apps/api/src/acl/needs.js';
import { routeKey, ROUTES } from '../../apps/api/src/acl/routes.js';
import { DENIED, Holder, ROOT, startApiOn, type Guarded } from './acl/guarded.js';
import { regions } from './acl/regions.js';
import { sight } from './acl/sight.js';
import { tokens } from './acl/tokens.js';
import { writes } from './acl/writes.js';
import { jobFile, Region, TEST_TIMEOUT_MS } from './testing/region.js';

jest.setTimeout(TEST_TIMEOUT_MS);
const stack = {} as Guarded;

/** What the real router serves. */
const served = new Map<string, { method: string; url: string }>();
subscribe('fastify.initialization', (message) => {
  (message as { fastify: FastifyInstance }).fastify.addHook('onRoute', ({ method: methods, url }) => {
    for (const method of [methods].flat()) served.set(`${method} ${url}`, { method, url });
  });
});

beforeAll(async () => {
  const region = (stack.region = await Region.start('us'));
  const api = (stack.api = await startApiOn(region, {
    acl: true,
    variablesKeys: () => ['k'.repeat(32)],
    joinToken: 'dev-join',
  }));
  await api.put('acl/bootstrap', { BootstrapSecret: ROOT });
  const root = (stack.root = new Holder(api, ROOT));
  stack.nodeId = await region.addNode('one');
  for (const [Namespace, ID] of [
    ['team', 'web'],
    ['secret', 'vault'],
  ] as const) {
    await root.ok('PUT', `namespace/${Namespace}`, {});
    await root.ok('PUT', 'jobs', { Job: jobFile(ID, { Namespace }) });
  }
  const { id, evalId, deploymentId } = region.liveCopies('vault')[0]!;
  stack.hidden = { allocId: id, evalId, deploymentId: deploymentId! };
  const rules = 'namespace "team" { policy = "write" } node { policy = "read" } node_pool "*" { policy = "read" }';
  stack.member = await root.grant('member', rules);
});

afterAll(async () => {
  await stack.api.running.stop();
  await stack.region.stop();
});

describe('every route', () => {
  const keys = () => [...served.values()].map(({ method, url }) => routeKey(method, url));

  /** The routes that answer anything but 403. */
  async function notRefused(holder: Holder) {
    const passed = new Set<string>();
    for (const { method, url } of served.values()) {
      const key = routeKey(method, url);
      if (ROUTES[key] === OPEN) continue;
      const target = `http://127.0.0.1:${stack.api.running.port}${url.replaceAll(/:\w+|\*/g, 'x')}`;
      const answer = await fetch(target, { method, headers: { 'X-Nomad-Token': holder.secret } });
      await answer.body?.cancel();
      if (answer.status !== 403) passed.add(key);
    }
    return [...passed].sort();
  }

  test('names a permission, and no permission is for a route that has gone', () => {
    expect([...new Set(keys())].sort()).toEqual(Object.keys(ROUTES).sort());
  });

  test('but these few needs a token', async () => {
    const open = Object.keys(ROUTES).filter((key) => ROUTES[key] === OPEN && !key.includes('/acl/'));
    expect(open).toEqual([
      'GET /v1/status/leader',
      'GET /v1/status/peers',
      'GET /v1/regions',
      'GET /v1/agent/health',
      'GET /health/live',
      'GET /health/ready',
      'GET /',
      'GET /ui',
      'GET /ui/*',
    ]);
    const before = stack.region.index;
    for (const secret of ['', 'unknown']) expect(await notRefused(new Holder(stack.api, secret))).toEqual([]);
    expect(await stack.api.send('PUT', 'acl/bootstrap')).toMatchObject({
      status: 400,
      text: expect.stringContaining('already done'),
    });
    expect(stack.region.index).toBe(before);
  });

  test('refuses a token without rights, or shows it only what is its own', async () => {
    const nobody = await stack.root.grant('nobody', '');
    expect(await notRefused(nobody)).toEqual([
      'GET /openapi.json',
      'GET /v1/acl/policies',
      'GET /v1/acl/policy/self',
      'GET /v1/acl/roles',
      'GET /v1/acl/token/self',
      'GET /v1/asyncapi.json',
      'GET /v1/namespaces',
      'GET /v1/node/pools',
      'GET /v1/openapi.json',
      'GET /v1/vars',
      'PUT /v1/search',
    ]);
    for (const route of ['namespaces', 'node/pools', 'vars?namespace=*', 'acl/roles'])
      expect(await nobody.read(route)).toEqual([]);
    const { Matches } = await nobody.ok('PUT', 'search?namespace=*', { Context: 'all' });
    expect(Object.values(Matches).flat()).toEqual([]);
  });

  test("refuses dev's join token, but for reading nodes", async () => {
    const joiner = new Holder(stack.api, 'dev-join');
    expect(await joiner.list('nodes')).toContain(stack.nodeId);
    expect(await joiner.send('PUT', `node/${stack.nodeId}/purge`)).toMatchObject(DENIED);
    expect(await joiner.get('jobs')).toMatchObject(DENIED);
  });
});

describe('what a token sees', () => sight(stack));
describe('what a token writes', () => writes(stack));
describe('tokens', () => tokens(stack));
describe('another region', () => regions(stack));
