import { expect, test } from '@jest/globals';
import { until } from '../../support/until.js';
import type { Stack } from '../testing/api.js';
import { jobFile } from '../testing/region.js';

const HOUR_NS = 3600e9;

export function drains(stack: Stack): void {
  /** A pool of its own, whose first node runs a job of the same name. */
  async function busyPool(pool: string, job: object = {}): Promise<string> {
    const nodeId = await stack.region.addNode(`${pool}-1`, { pool });
    await stack.region.run(jobFile(pool, { NodePool: pool, count: 2, ...job }));
    await stack.region.settle(pool);
    return nodeId;
  }

  test('a drain is previewed, followed and completed', async () => {
    const { api, region } = stack;
    const nodeId = await busyPool('single');
    const drain = `node/${nodeId}/drain`;
    expect(await api.put(`${drain}/plan`)).toMatchObject({
      Safe: false,
      Moves: [{ TargetNodeID: null }, {}],
      Stops: [],
    });

    const TargetNodeID = await region.addNode('single-2', { pool: 'single' });
    const move = { JobID: 'single', TaskGroup: 'web', TargetNodeID, Outage: false };
    expect(await api.put(`${drain}/plan`, { DrainSpec: {} })).toMatchObject({ Safe: true, Moves: [move, move] });
    expect(await api.read(drain)).toEqual({ Status: 'none', Remaining: [] });

    await api.put(drain, { DrainSpec: { Deadline: HOUR_NS }, MarkEligible: true, Meta: { message: 'kernel' } });
    expect(await api.read(`node/${nodeId}`)).toMatchObject({
      Drain: true,
      SchedulingEligibility: 'ineligible',
      DrainStrategy: { Deadline: HOUR_NS },
      LastDrain: { Meta: { message: 'kernel' } },
    });
    const progress = await api.get(drain);
    const waiting = { JobID: 'single', Reason: expect.stringMatching(/./) };
    expect(progress.json).toMatchObject({ Status: 'draining', Remaining: [waiting, waiting] });

    const next = api.get(`${drain}?index=${progress.index}`);
    await until(async () => {
      await region.settle('single');
      return (await api.read(drain)).Status === 'complete';
    });
    expect((await next).index).toBeGreaterThan(progress.index);
    const moved = { DesiredStatus: 'stop', DesiredTransition: { Migrate: true } };
    expect(await api.read(`node/${nodeId}/allocations`)).toMatchObject([moved, moved]);
  });

  test('the old ?enable form forces a drain, and cancels one', async () => {
    const { api } = stack;
    const nodeId = await busyPool('old-form');
    await api.ok('POST', `node/${nodeId}/drain?enable=true`);
    expect((await api.read(`node/${nodeId}`)).DrainStrategy.Deadline).toBeLessThan(0);
    await api.ok('POST', `node/${nodeId}/drain?enable=false`);
    expect(await api.read(`node/${nodeId}`)).toMatchObject({ Drain: false, SchedulingEligibility: 'eligible' });
    expect((await api.read(`node/${nodeId}/drain`)).Status).toBe('canceled');
  });

  test('a set of nodes is drained as one operation, by pool, filter or IDs', async () => {
    const { api, region } = stack;
    const first = await busyPool('set');
    const second = await region.addNode('set-2', { pool: 'set' });
    const eligibility = async () =>
      (await api.read('node/pool/set/nodes')).map(({ SchedulingEligibility }: never) => SchedulingEligibility);
    expect((await api.put('drains/plan', { NodePool: 'set' })).Safe).toBe(false);

    for (const selector of [{ NodePool: 'set' }, { Filter: 'Name matches "^set-"' }, { NodeIDs: [first, second] }]) {
      const { ID, ...started } = await api.ok('POST', 'drains', { ...selector, DrainSpec: { Deadline: HOUR_NS } });
      expect(started).toMatchObject({ Status: 'draining', MaxNodes: 1, DrainSpec: { Deadline: HOUR_NS } });
      expect(started.Nodes.map(({ NodeID }: never) => NodeID).sort()).toEqual([first, second].sort());
      expect(await eligibility()).toEqual(['ineligible', 'ineligible']);
      await until(async () =>
        (await api.read(`drain/${ID}`)).Nodes.some(({ Remaining }: { Remaining: [] }) => Remaining.length),
      );
      expect(await api.ids('drains')).toContain(ID);

      const keep = 'NodeIDs' in selector;
      expect((await api.ok('DELETE', `drain/${ID}${keep ? '?mark_eligible=false' : ''}`)).Status).toBe('canceled');
      expect(await eligibility()).toEqual(keep ? ['ineligible', 'ineligible'] : ['eligible', 'eligible']);
    }
  });

  test('a rebalance is previewed, started, read and cancelled', async () => {
    const { api, region } = stack;
    await busyPool('spread', { Spreads: [{ Attribute: '${node.datacenter}', Weight: 100 }] });
    const TargetNodeID = await region.addNode('spread-2', { pool: 'spread', datacenter: 'dc2' });
    const route = 'node/pool/spread/rebalance';
    expect((await api.get(route)).status).toBe(404);
    expect(await api.put(`${route}/plan`)).toMatchObject({ Safe: true, Moves: [{ TargetNodeID }] });

    const { ID, ...started } = await api.ok('POST', route);
    expect(started).toMatchObject({ Status: 'running', Moves: [{ TargetNodeID }], Remaining: [{ JobID: 'spread' }] });
    expect(await api.read(route)).toMatchObject({ ID, Status: 'running' });
    expect(await api.ok('DELETE', route)).toMatchObject({ ID, Status: 'canceled', Remaining: [] });
  });
}
