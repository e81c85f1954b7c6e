import { expect, test } from '@jest/globals';
import { cloudEvent } from '../testing/messages.js';
import { jobFile } from '../testing/region.js';
import { DENIED, type Guarded } from './guarded.js';

export function writes(stack: Guarded): void {
  test('a write is judged by the namespace that it would really touch, and a refusal stays out of the log', async () => {
    const { member, region, hidden } = stack;
    const Job = jobFile('vault', { Namespace: 'secret' });
    const attempts: [string, string, unknown?][] = [
      ['PUT', 'jobs', { Job }],
      ['PUT', 'jobs', { Namespace: 'secret', Job: jobFile('vault') }],
      ['PUT', 'jobs?namespace=secret', { Job: jobFile('vault', { Namespace: 'team' }) }],
      ['PUT', 'job/vault/plan', { Job }],
      ['PUT', 'validate/job', { Job }],
      ['PUT', 'job/vault/scale', { Count: 0, Target: { Group: 'web', Namespace: 'secret' } }],
      ['PUT', 'job/vault/revert', { Namespace: 'secret', JobVersion: 0 }],
      ['PUT', 'job/vault/dispatch', { Namespace: 'secret' }],
      ['DELETE', 'job/vault?namespace=secret'],
      ['PUT', `allocation/${hidden.allocId}/stop?namespace=team`],
      ['PUT', `deployment/fail/${hidden.deploymentId}?namespace=team`],
      ['PUT', `client/allocation/${hidden.allocId}/restart?namespace=team`],
      ['POST', 'inbox', cloudEvent('job.register', 'vault', { Job })],
      ['POST', 'inbox', cloudEvent('node.heartbeat', stack.nodeId)],
      ['POST', 'inbox', cloudEvent('pool.delete', 'default')],
    ];
    const before = region.index;
    for (const attempt of attempts)
      expect([attempt[1], await member.send(...attempt)]).toMatchObject([attempt[1], DENIED]);
    expect(region.index).toBe(before);
  });

  test('a host volume needs its own rule, also to go back to a version that had it', async () => {
    const { root, member } = stack;
    const withVolume = (ReadOnly: boolean) => ({
      Job: jobFile('db', {
        Namespace: 'team',
        count: 0,
        group: { Volumes: { data: { Type: 'host', Source: 'data', ReadOnly } } },
      }),
    });
    const reader = await root.grant(
      'mounts',
      'namespace "team" { policy = "write" } host_volume "d*" { policy = "read" }',
    );
    expect(await member.send('PUT', 'jobs', withVolume(true))).toMatchObject(DENIED);
    expect(await reader.send('PUT', 'jobs', withVolume(false))).toMatchObject(DENIED);
    await reader.ok('PUT', 'jobs', withVolume(true));
    await member.ok('PUT', 'jobs', { Job: jobFile('db', { Namespace: 'team', count: 0 }) });
    expect(await member.send('PUT', 'job/db/revert?namespace=team', { JobVersion: 0 })).toMatchObject(DENIED);
  });

  test('a pool is written by its name, wherever that is given', async () => {
    const pools = await stack.root.grant('pools', 'node_pool "gpu-*" { policy = "write" }');
    await pools.ok('PUT', 'node/pools', { Name: 'gpu-1' });
    expect(await pools.send('PUT', 'node/pools', { Name: 'cpu' })).toMatchObject(DENIED);
    expect(await pools.list('node/pools', 'Name')).toEqual(['gpu-1']);
    await pools.ok('DELETE', 'node/pool/gpu-1');
  });

  test('a commit names its token, over HTTP and through the inbox', async () => {
    const { member } = stack;
    const Job = jobFile('signed', { Namespace: 'team', count: 0 });
    await member.ok('PUT', 'jobs', { Job });
    expect(
      (await member.ok('POST', 'inbox', cloudEvent('job.stop', 'signed', { Namespace: 'team' }))).data.Status,
    ).toBe('accepted');
    const actor = `token:${member.accessor} (member)@127.0.0.1`;
    expect(await member.list('history?job=signed&namespace=team', 'Actor')).toEqual(
      expect.arrayContaining([actor, `inbox:/tests from ${actor}`]),
    );
  });
}
