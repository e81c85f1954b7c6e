import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import { jobFile } from '../testing/region.js';
import { refusal, type Sites } from '../testing/site.js';

export function replication({ us, eu, ap }: Sites) {
  test('a pool replicates, with its changes and its deletion', async () => {
    await us.api.put('node/pool/copied', { Description: 'one' });
    await eu.untilPool('copied');
    const settings = { Description: 'two', Meta: { a: 'b' }, SchedulerConfiguration: { SchedulerAlgorithm: 'spread' } };
    await us.api.put('node/pool/copied', settings);
    await until(async () => (await ap.api.read('node/pool/copied')).Description === 'two');
    expect(await ap.api.read('node/pool/copied')).toMatchObject(settings);
    await us.api.ok('DELETE', 'node/pool/copied');
    await Promise.all([eu.untilPool('copied', false), ap.untilPool('copied', false)]);

    const { Index } = await us.api.read('replication');
    expect(await eu.untilReplication(({ CaughtUp }) => CaughtUp)).toEqual({
      Region: 'eu',
      AuthoritativeRegion: 'us',
      Index,
      AuthorityIndex: Index,
      CaughtUp: true,
      LagMs: 0,
      LastContact: expect.stringMatching(/^\d{4}-/),
      Error: '',
      DeferredDeletions: [],
    });
  });

  test('an idle follower writes nothing, and only the authority has a feed', async () => {
    const [index, from] = [eu.region.index, us.link.seen.length];
    await until(() => us.link.seen.slice(from).filter(({ headers }) => headers['x-drover-via'] === 'eu').length >= 3);
    expect(eu.region.index).toBe(index);
    expect(await eu.api.get('replication/feed')).toMatchObject(refusal(409, /follows "us"/));
  });

  test('a held read of the feed is woken by a commit', async () => {
    const { logId, end } = await us.api.read('replication/feed');
    const held = us.api.read(`replication/feed?log_id=${logId}&index=${end}&wait=1m`);
    await us.api.put('node/pool/waking', {});
    expect((await held).commits).toMatchObject([{ pools: [{ name: 'waking' }] }]);
  });

  test('a write in another region is made by the authority, and can be read back at once', async () => {
    const actors: string[] = [];
    const stop = us.region.log.onRecord((applied) => applied && actors.push(applied.commit.actor));
    const written = await eu.api.send('PUT', 'namespace/forwarded', { Description: 'from eu' });
    stop();
    expect(actors).toContain('anonymous@127.0.0.1 via eu');
    expect(await eu.api.read('namespace/forwarded')).toMatchObject({
      Description: 'from eu',
      ModifyIndex: written.index,
    });
    expect(await us.api.read('namespace/forwarded')).toMatchObject({ Description: 'from eu' });

    await ap.api.ok('DELETE', 'namespace/forwarded?region=eu');
    expect((await eu.api.get('namespace/forwarded')).status).toBe(404);
    expect(await eu.api.send('DELETE', 'namespace/forwarded')).toMatchObject(refusal(404, /namespace not found/));
    expect(await eu.api.send('PUT', 'node/pool/all', {})).toMatchObject(refusal(400, /built in/));
  });

  test('a node waits for its pool, except in the authority, where it creates it', async () => {
    const id = await eu.region.addNode('waiting', { pool: 'late' });
    const node = await eu.api.read(`node/${id}`);
    expect(node.Status).toBe('initializing');
    expect(node.Events.at(-1).Message).toMatch(/"late" in region "us"/);
    expect(await us.pools()).not.toContain('late');
    await us.region.addNode('founder', { pool: 'late' });
    await until(async () => (await eu.api.read(`node/${id}`)).Status === 'ready');
  });

  test('what any region uses cannot be deleted', async () => {
    await eu.api.put('node/pool/used', {});
    await eu.api.put('namespace/used', {});
    await eu.region.addNode('user', { pool: 'used' });
    await eu.region.run(jobFile('user', { Namespace: 'used' }));
    for (const { api } of [us, eu, ap]) {
      expect(await api.send('DELETE', 'node/pool/used')).toMatchObject(refusal(409, /has nodes \(1\) in region "eu"/));
      expect(await api.send('DELETE', 'namespace/used')).toMatchObject(refusal(409, /user.* in region "eu"/));
    }
  });

  test('a region that the authority does not ask keeps what it uses, until it no longer does', async () => {
    await ap.api.put('node/pool/unasked', {});
    const id = await ap.region.addNode('user', { pool: 'unasked' });
    expect(await ap.api.send('DELETE', 'node/pool/unasked')).toMatchObject(refusal(409, /in region "ap"/));

    await us.api.ok('DELETE', 'node/pool/unasked');
    const status = await ap.untilReplication(({ DeferredDeletions }) => DeferredDeletions.length > 0);
    expect(status.DeferredDeletions).toEqual([{ Kind: 'pool', Name: 'unasked', Reason: 'has nodes (1)' }]);
    await ap.api.put(`node/${id}/purge`);
    await ap.api.put('system/gc');
    expect(await ap.pools()).not.toContain('unasked');
  });

  test("a namespace's pools hold in every region", async () => {
    const submit = (job = {}) => eu.api.send('PUT', 'jobs?namespace=ruled', { Job: jobFile('ruled', job) });
    const rule = async (NodePoolConfiguration: object) => {
      await eu.api.put('namespace/ruled', { NodePoolConfiguration });
      return (await eu.api.read('namespace/ruled')).NodePoolConfiguration;
    };
    await eu.api.put('node/pool/home', {});
    expect(await rule({ Default: 'home', Allowed: [] })).toEqual({ Default: 'home', Allowed: [], Denied: [] });
    expect((await submit()).status).toBe(200);
    expect((await eu.api.read('job/ruled?namespace=ruled')).NodePool).toBe('home');
    expect(await submit({ NodePool: 'default' })).toMatchObject(refusal(403, /does not allow/));

    expect(await rule({ Default: 'home', Allowed: null })).toEqual({ Default: 'home', Allowed: null, Denied: [] });
    expect((await submit({ NodePool: 'default' })).status).toBe(200);
    expect(await rule({ Denied: ['ho*'] })).toEqual({ Default: 'default', Allowed: null, Denied: ['ho*'] });
    expect(await submit({ NodePool: 'home' })).toMatchObject(refusal(403, /does not allow/));
  });
}
