import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runDrover } from '../../support/drover-process.js';
import { DiscoveryClient } from '../testing/clients.js';
import { SURGE } from '../testing/job-files.js';
import { isLeaving, memberIds, membersOf, pool, specOf, webJob } from './fleet.js';

// The delay covers the time from a look-up to its request, which is long when the test's own process is starved.
const DELAY = 'shutdown_delay = "2s"';

export function changes(operator, fleet) {
  test('is planned without effect, and then made as declared', async () => {
    const Resources = { CPU: 4000, MemoryMB: 4096, DiskMB: 20000 };
    const spec = specOf(pool('blue', 2, { Datacenter: 'east', Resources }));
    expect((await fleet.plan(spec)).Pools).toContainEqual(expect.objectContaining({ Name: 'blue', Add: 2 }));
    expect(await fleet.status()).toMatchObject({ Spec: null, Pools: [] });

    const status = await fleet.converge(spec);

    expect(membersOf(status, 'blue')).toMatchObject([{ Status: 'ready' }, { Status: 'ready' }]);
    const [{ ID, NodeID }] = membersOf(status);
    expect(await operator.cluster.get(`/v1/node/${NodeID}`)).toMatchObject({
      Name: `blue-${ID.slice(0, 8)}`,
      NodePool: 'web',
      Datacenter: 'east',
      NodeResources: { Cpu: { CpuShares: 4000 }, Memory: { MemoryMB: 4096 }, Disk: { DiskMB: 20000 } },
    });
    await fleet.expectOnly(status);
  });

  test('swaps blue for green, and loses no request of a surge service or a two-copy one', async () => {
    if (membersOf(await fleet.status(), 'blue').length !== 2) await fleet.startFrom(specOf(pool('blue', 2)));
    await Promise.all([
      operator.run(webJob('single', { group: `${SURGE}\n${DELAY}` })),
      operator.run(webJob('pair', { count: 2, group: DELAY })),
    ]);
    const clients = ['single', 'pair'].map((name) => new DiscoveryClient(operator.cluster, name));
    for (const { loop } of clients) await loop.nextTurn();

    const peaks = await fleet.peaksDuring(() => fleet.converge(specOf(pool('green', 2))));

    for (const { loop } of clients) await loop.nextTurn();
    expect(clients.flatMap(({ lost }) => lost)).toEqual([]);
    expect(peaks).toEqual({ members: 4, leaving: 1 });
    const copies = [...(await operator.untilRunning('single', 1)), ...(await operator.untilRunning('pair', 2))];
    expect(copies.filter(({ NodeName }) => !NodeName.startsWith('green-'))).toEqual([]);
    const status = await fleet.status();
    expect(status.Pools.map(({ Name }) => Name)).toEqual(['default', 'green']);
    await fleet.expectOnly(status);
  });

  test('replaces members one by one when their resources change', async () => {
    await fleet.startFrom(specOf(pool('green', 2)));

    const bigger = specOf(pool('green', 2, { Resources: { MemoryMB: 2048 } }));
    const peaks = await fleet.peaksDuring(() => fleet.converge(bigger));

    expect(peaks.members).toBe(3);
    const status = await fleet.status();
    const nodes = await Promise.all(membersOf(status).map(({ NodeID }) => operator.cluster.get(`/v1/node/${NodeID}`)));
    expect(nodes.map(({ NodeResources }) => NodeResources.Memory.MemoryMB)).toEqual([2048, 2048]);
    await fleet.expectOnly(status);
  });

  test('keeps the member of a pool that is put back in time', async () => {
    const before = await fleet.startFrom(specOf(pool('blue', 1)));
    // Its replacement is never ready, which holds the drain.
    await operator.run(webJob('held', { held: true, group: SURGE }), '-detach');
    await operator.release('held', 1);
    await operator.untilDeployed('held', 0);
    await fleet.apply(specOf(pool('green', 1)));
    const midway = await fleet.until((status) => membersOf(status, 'blue').some(isLeaving));
    expect(midway.Pools).toContainEqual(expect.objectContaining({ Name: 'blue', Status: 'retiring', Desired: 0 }));

    const after = await fleet.converge(specOf(pool('blue', 1), pool('green', 1)));

    expect(membersOf(after, 'blue')).toEqual(membersOf(before, 'blue'));
    await fleet.expectOnly(after);
  });

  test('refuses a spec that strands a job, by its name, unless forced', async () => {
    const before = await fleet.startFrom(specOf(pool('blue', 1)));
    await operator.run(webJob('homeless', {}));

    expect(await fleet.plan(specOf())).toMatchObject({ Safe: false, Stranded: [expect.stringContaining('homeless')] });
    await expect(fleet.apply(specOf())).rejects.toThrow(/answered 4\d\d: .*homeless.*force=true/);
    expect((await fleet.status()).Spec).toEqual(before.Spec);

    const after = await fleet.converge(specOf(), '?force=true');
    expect(memberIds(after)).toEqual([]);
    await fleet.expectOnly(after);
  });

  test('tells an agent that is too old which version to install', async () => {
    await fleet.startFrom({ MinAgentVersion: '999.0.0' });
    const { url, directory } = operator.cluster;

    const { code, output } = await runDrover(['agent', `--address=${url}`, `--data-dir=${join(directory, 'old')}`]);

    expect(output).toContain('install Drover 999.0.0 or later');
    expect([code, await operator.cluster.nodes()]).toEqual([1, []]);
  });
}
