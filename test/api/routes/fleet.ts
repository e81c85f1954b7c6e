import { expect, test } from '@jest/globals';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

export function fleet(stack: Stack) {
  test('a fleet is planned, applied and watched, and a spec that strands a job takes force', async () => {
    const { api, region } = stack;
    const spec = { NodePools: [{ Name: 'blue', Replicas: 1 }] };
    const blue = async () => (await api.read('fleet')).Pools.find(({ Name }) => Name === 'blue');
    expect(await api.read('fleet')).toEqual({ Spec: null, Converged: true, Pools: [], Strays: [], ProviderErrors: {} });

    const plan = await api.ok('POST', 'fleet/plan', spec);
    expect(plan).toMatchObject({ Safe: true, Objections: [], Stranded: [] });
    expect(plan.Pools).toContainEqual({
      Name: 'blue',
      Status: 'active',
      Desired: 1,
      Keep: 0,
      Add: 1,
      Replace: 0,
      Remove: 0,
    });
    expect((await api.read('fleet')).Spec).toBeNull();

    const applied = await api.send('PUT', 'fleet', spec);
    expect(applied.json).toMatchObject({ Spec: spec, Converged: false });
    const watching = api.get(`fleet?index=${applied.index}`);
    await region.send({ type: 'AdvanceFleet' });
    expect((await watching).index).toBeGreaterThan(applied.index);
    const [{ ID: memberId, ...member }] = (await blue()).Members;
    expect(member).toMatchObject({ NodeID: '', Status: 'creating' });

    await region.send({ type: 'BeginCreate', memberId, lateMs: 0 });
    await region.send({ type: 'ReportCall', memberId, call: 'create', error: null });
    const NodeID = await region.addNode('blue-1', { pool: 'blue', memberId });
    expect((await blue()).Members).toEqual([{ ID: memberId, NodeID, Status: 'ready', Reason: '' }]);
    expect(await api.read(`node/${NodeID}`)).toMatchObject({ MemberID: memberId });

    await region.run(jobFile('on-blue', { NodePool: 'blue' }));
    await region.settle('on-blue');
    expect(await api.put('fleet/plan', {})).toMatchObject({
      Safe: false,
      Stranded: [expect.stringContaining('on-blue')],
    });
    expect(await api.send('PUT', 'fleet', {})).toMatchObject({ status: 409, text: expect.stringContaining('on-blue') });
    await api.put('fleet?force=true', {});
    expect(await blue()).toMatchObject({ Status: 'retiring', Desired: 0 });
  });
}
