import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import { unrouted } from '../testing/routing.js';
import { DENIED, Holder, ROOT, startApiOn, type Guarded } from './guarded.js';

export function tokens(stack: Guarded): void {
  test('a secret is shown once, and after that only to whoever presents it', async () => {
    const { root, member, api } = stack;
    expect(await root.read(`acl/token/${member.accessor}`)).toMatchObject({ Name: 'member', SecretID: '' });
    const self = await api.get('acl/token/self', { headers: { Authorization: `Bearer ${member.secret}` } });
    expect(self.json).toMatchObject({ AccessorID: member.accessor, SecretID: member.secret });
    expect(await member.list('acl/policies', 'Name')).toEqual(['member']);
    expect(await member.send('PUT', `acl/token/${member.accessor}`, { Type: 'management' })).toMatchObject(DENIED);
  });

  test('a role grants its policies until it is deleted', async () => {
    const { root } = stack;
    const role = await root.ok('PUT', 'acl/role', { Name: 'staff', Policies: [{ Name: 'member' }] });
    const { SecretID } = await root.ok('PUT', 'acl/token', { Type: 'client', Roles: [{ Name: 'staff' }] });
    const staff = new Holder(stack.api, SecretID);
    expect(await staff.list('nodes')).toContain(stack.nodeId);
    await root.ok('DELETE', `acl/role/${role.ID}`);
    expect(await staff.get('nodes')).toMatchObject(DENIED);
  });

  test('the anonymous policy serves a request without a token, and never one with a wrong token', async () => {
    const { root, api } = stack;
    await root.ok('PUT', 'acl/policy/anonymous', { Rules: '{"node": {"policy": "read"}}' });
    expect(await api.ids('nodes')).toContain(stack.nodeId);
    expect(await api.get('jobs')).toMatchObject(DENIED);
    expect(await new Holder(api, 'wrong').get('nodes')).toMatchObject(DENIED);
    await root.ok('DELETE', 'acl/policy/anonymous');
  });

  test('a repeated read is refused once its token is deleted, loses its rights or expires', async () => {
    const { root, api } = stack;
    const route = 'job/web?namespace=team';
    const reader = async (token = {}) => {
      const holder = await root.grant('repeater', 'namespace "team" { policy = "read" }', token);
      expect((await unrouted(() => holder.get(route))).status).toBe(200);
      return holder;
    };
    const deleted = await reader();
    expect(await api.get(route)).toMatchObject(DENIED);
    await root.ok('DELETE', `acl/token/${deleted.accessor}`);
    expect(await deleted.get(route)).toMatchObject(DENIED);

    const narrowed = await reader();
    await root.ok('PUT', 'acl/policy/repeater', { Rules: 'node { policy = "read" }' });
    expect(await narrowed.get(route)).toMatchObject(DENIED);

    const brief = await reader({ ExpirationTTL: '2s' });
    const { expiresAtMs } = stack.region.log.state.aclTokens.get(brief.accessor)!;
    // Reading all the while, so that the answer stays at hand.
    await until(async () => (await brief.get(route)) && stack.region.log.nowMs() > expiresAtMs!, { pollMs: 10 });
    expect(await brief.get(route)).toMatchObject(DENIED);
  });

  test('an expired token ends its blocking query and is collected, and its drain still names it', async () => {
    const { root, region } = stack;
    const nodeId = await region.addNode('spare');
    // Long enough for one write on a loaded machine; tried again if not.
    const brief = await until(async () => {
      const holder = await root.grant('brief', 'node { policy = "write" }', { ExpirationTTL: '1500ms' });
      await holder.ok('PUT', `node/${nodeId}/drain`, { DrainSpec: {} });
      return holder;
    });
    expect(await brief.get('nodes?index=999999')).toMatchObject(DENIED);
    await until(async () => (await root.send('PUT', 'system/gc')) && !region.log.state.aclTokens.get(brief.accessor));
    expect((await root.read(`node/${nodeId}`)).LastDrain.AccessorID).toBe(brief.accessor);
    expect(await root.list(`history?node=${nodeId}`, 'Actor')).toContain(`token:${brief.accessor} (brief)@127.0.0.1`);
  });

  test.each([
    ['acl/token', { Type: 'client' }, 'needs a policy or a role'],
    ['acl/token', { Type: 'management', Policies: ['member'] }, 'takes no policies'],
    ['acl/token', { Type: 'client', Roles: [{ Name: 'none' }] }, 'cannot find role'],
    ['acl/token', { Type: 'management', ExpirationTTL: 'soon' }, 'ExpirationTTL'],
    ['acl/token', { Type: 'management', ExpirationTime: '2001-01-01T00:00:00Z' }, 'in the future'],
    ['acl/role', { Name: 'r', Policies: [{ Name: 'none' }] }, 'cannot find policy'],
    ['acl/policy/a_b', {}, 'invalid policy name'],
    ['acl/policy/p', { Rules: 'node {' }, 'failed to parse rules'],
    ['acl/policy/p', { JobACL: { JobID: 'web' } }, 'job ACLs'],
    ['acl/auth-method', {}, 'auth methods'],
    ['acl/binding-rule', {}, 'binding rules'],
    ['acl/token/onetime', {}, 'one-time tokens'],
    ['acl/bootstrap', { BootstrapSecret: 'short' }, 'UUID'],
  ])('PUT %s refuses %j', async (route, body, cause) => {
    expect(await stack.root.send('PUT', route, body)).toMatchObject({
      status: 400,
      text: expect.stringContaining(cause),
    });
  });

  test('an instance without --acl is no way in, and one that is given the reset index bootstraps once more', async () => {
    const { region, api, member } = stack;
    const aclResetIndex = Number(/reset index: (\d+)/.exec((await api.send('PUT', 'acl/bootstrap')).text)?.[1]);
    const other = await startApiOn(region, { aclResetIndex }, join(region.directory, 'other'));
    try {
      expect(await other.get('nodes')).toMatchObject(DENIED);
      const { SecretID } = await other.put('acl/bootstrap');
      expect(await new Holder(api, SecretID).list('acl/tokens', 'AccessorID')).toContain(member.accessor);
      expect((await other.send('PUT', 'acl/bootstrap')).status).toBe(400);
    } finally {
      await other.running.stop();
    }
  });

  test('no secret is in any topic, snapshot or table', async () => {
    const { region, member } = stack;
    await region.log.snapshot();
    const entries = await readdir(region.directory, { recursive: true, withFileTypes: true });
    const found = new Set<string>();
    for (const { parentPath, name } of entries.filter((entry) => entry.isFile())) {
      const bytes = await readFile(join(parentPath, name)).catch(() => Buffer.alloc(0));
      for (const text of [ROOT, member.secret, member.accessor]) if (bytes.includes(text)) found.add(text);
    }
    // The accessor shows that the search can find what is there.
    expect([...found]).toEqual([member.accessor]);
  });
}
