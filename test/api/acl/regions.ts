import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import type { Api } from '../testing/api.js';
import { cloudEvent } from '../testing/messages.js';
import { Region } from '../testing/region.js';
import { DENIED, ROOT, startApiOn, type Guarded } from './guarded.js';

export function regions(stack: Guarded): void {
  let [region, eu]: [Region, Api] = [] as never;
  let credential: string | undefined;

  beforeAll(async () => {
    region = await Region.start('eu', 'us');
    const peers = new Map([['us', `http://127.0.0.1:${stack.api.running.port}`]]);
    eu = await startApiOn(region, { acl: true, authoritativeRegion: 'us', peers, replicationToken: () => credential });
  });

  afterAll(async () => {
    await eu.running.stop();
    await region.stop();
  });

  test('says that it lacks its token, and follows once it has one', async () => {
    const root = stack.root.at(eu);
    await until(async () => (await root.get('nodes')).text.includes('no replication token'));
    credential = ROOT;
    await until(async () => (await root.read('replication')).CaughtUp);
    expect(await root.list('acl/policies', 'Name')).toContain('member');
    expect(await stack.member.at(eu).get('nodes')).toMatchObject(DENIED);
  });

  test('forwards writes of policies and global tokens, and keeps local tokens to itself', async () => {
    const root = stack.root.at(eu);
    const global = await root.grant('traveller', 'node { policy = "read" }', { Global: true });
    const local = await root.grant('resident', 'node { policy = "read" }');
    const statuses = () =>
      Promise.all(
        [global, local].flatMap((holder) =>
          [eu, stack.api].map(async (api) => (await holder.at(api).get('nodes')).status),
        ),
      );
    expect(await statuses()).toEqual([200, 200, 200, 403]);
    expect(await global.list('nodes?region=us')).toContain(stack.nodeId);
    for (const { accessor } of [global, local]) await root.ok('DELETE', `acl/token/${accessor}`);
    expect(await statuses()).toEqual([403, 403, 403, 403]);
  });

  test("never lends its own token to a client's write", async () => {
    const local = await stack.root.at(eu).grant('local-pools', 'node_pool "*" { policy = "write" }');
    expect(await local.send('PUT', 'node/pool/lent', {})).toMatchObject(DENIED);
    expect((await local.send('POST', 'inbox', cloudEvent('pool.apply', 'lent', {}))).status).toBe(403);
  });

  test.each([
    ['is missing', () => undefined, 'has no replication token'],
    ['is too weak', () => stack.member.secret, 'refuses the replication token'],
  ])('reports a credential that %s, and deletes nothing', async (_, secret, cause) => {
    const root = stack.root.at(eu);
    const held = () =>
      Promise.all(['acl/policies', 'acl/tokens', 'namespaces'].map((route) => root.list(route, 'Name')));
    const before = await held();
    credential = secret();
    await until(async () => (await root.read('replication')).Error.includes(cause));
    expect(await held()).toEqual(before);
  });
}
