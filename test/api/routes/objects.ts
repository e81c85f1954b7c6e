import { expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile, service } from '../testing/region.js';

export function objects(stack: Stack): void {
  test('a node is listed, found by pool and filter, made ineligible and purged', async () => {
    const { api, region } = stack;
    const id = await region.addNode('edge-1', { pool: 'edge', meta: { rack: 'r1' } });
    await region.run(jobFile('on-edge', { NodePool: 'edge' }));
    const node = await api.get(`node/${id}`);
    expect(node.json).toMatchObject({ HTTPAddr: '', NodeResources: { Cpu: { CpuShares: 100_000 } }, Status: 'ready' });
    expect(node.text).not.toContain('hash-of-the-secret');
    expect(await api.ids('node/pool/edge/nodes')).toEqual([id]);
    expect(await api.ids('node/pool/all/nodes')).toContain(id);
    expect(await api.ids('node/pool/edge/jobs')).toEqual(['on-edge']);
    expect(await api.ids('nodes?filter=Meta.rack==r1')).toEqual([id]);
    expect(await api.read(`node/${id}/allocations`)).toMatchObject([{ Job: { Type: 'service', Version: 0 } }]);
    expect((await api.send('DELETE', 'node/pool/edge')).status).toBe(409);

    await api.put(`node/${id}/evaluate`);
    const { NodeModifyIndex } = await api.put(`node/${id}/eligibility`, { Eligibility: 'ineligible' });
    expect(await api.read(`nodes?prefix=${id}&os=true`)).toMatchObject([
      { SchedulingEligibility: 'ineligible', ModifyIndex: NodeModifyIndex, Attributes: { 'os.name': 'debian' } },
    ]);
    await api.put(`node/${id}/purge`);
    expect((await api.get(`node/${id}`)).status).toBe(404);
  });

  test('discovery leaves out copies that fail their checks, unless all do', async () => {
    const { api, region } = stack;
    await region.run(jobFile('found', { count: 2 }));
    const [a, b] = region.liveCopies('found').map(({ id }) => id) as [string, string];
    const copies = async (query = '') => (await api.read(`service/found${query}`)).map(({ AllocID }: never) => AllocID);
    await region.report(a, { services: [service('found', { passing: false, tags: ['a'] })] });
    await region.report(b, { services: [service('found', { passing: false, tags: ['b'] })] });
    expect(await copies()).toHaveLength(2);
    await region.report(b, { services: [service('found', { tags: ['b'] })] });
    expect(await copies()).toEqual([b]);
    expect(await copies('?all=true')).toHaveLength(2);

    const { headers } = await api.get('service/found?all&per_page=1');
    expect(await copies(`?all&next_token=${String(headers['x-nomad-nexttoken'])}`)).toEqual([[a, b].sort()[1]]);
    expect(await api.read('services?prefix=fou')).toEqual([
      { Namespace: 'default', Services: [{ ServiceName: 'found', Tags: expect.arrayContaining(['a', 'b']) }] },
    ]);
    expect(await api.read('services?prefix=nope')).toEqual([]);
    expect(await api.read('job/found/services')).toHaveLength(2);
    expect(await api.read(`allocation/${b}/services`)).toMatchObject([{ Datacenter: 'dc1', Port: 8080 }]);

    await api.put(`allocation/${b}/stop`);
    expect(await copies()).toEqual([a]);
  });

  test("a task's name and a node's clock cannot break an allocation's shape", async () => {
    const { api, region } = stack;
    await region.run(jobFile('odd'));
    const { id } = region.liveCopies('odd')[0]!;
    const events = [{ type: 'Terminated', timeMs: Date.UTC(9000, 0), message: 'nul\0', exitCode: 3 }];
    const times = { startedAtMs: 0.5, finishedAtMs: null, lastRestartMs: null };
    await region.report(id, {
      tasks: [{ name: '__proto__', state: 'running', failed: false, restarts: 0, events, ...times }],
    });
    const { text } = await api.get(`allocation/${id}`);
    expect(text).toContain('"TaskStates":{"__proto__":{"State":"running"');
    expect(text).toContain('"Time":9000000000000000000,"DisplayMessage":"nul\\u0000"');
  });

  test('search finds IDs by prefix, twenty at a time', async () => {
    for (let count = 0; count < 21; count++) await stack.api.put(`node/pool/sought-${count}`, {});
    await stack.region.run(jobFile('sought'));
    const { Matches, Truncations } = await stack.api.put('search', { Prefix: 'sought', Context: 'all' });
    expect(Matches).toMatchObject({ jobs: ['sought'], nodes: [], node_pools: { length: 20 } });
    expect(Truncations).toMatchObject({ jobs: false, node_pools: true });
  });

  test('the API presents itself as the leader', async () => {
    const { api } = stack;
    const [{ Addr, Tags }] = (await api.read('agent/members')).Members;
    expect(await api.read('status/leader')).toBe(`${Addr}:${Tags.port}`);
    expect(await api.read('status/peers')).toEqual([`127.0.0.1:${api.running.port}`]);
    expect(Tags.build).toBe('1.2.3');
    expect(await api.read('regions')).toEqual(['global']);
    expect(await api.read('agent/health')).toMatchObject({ server: { ok: true } });
    expect(await api.read('acl/token/self')).toMatchObject({ AccessorID: 'acls-disabled' });
  });
}
