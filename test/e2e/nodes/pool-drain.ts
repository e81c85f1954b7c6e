import { expect, test } from '@jest/globals';
import { job, SURGE, web } from '../testing/job-files.js';
import { nodesOf } from '../testing/operator.js';

export function poolDrain(operator) {
  test('takes one node at a time, moves work once, can be cancelled, and survives a crash', async () => {
    const { cluster } = operator;
    const add = (nodePool, name) => cluster.addAgent({ nodePool, name, datacenter: 'moving' });
    await Promise.all([add('old', 'old-1'), add('old', 'old-2')]);
    const where = 'node_pool = "all"\n datacenters = ["moving"]';
    await operator.run(job('mover', where, web('mover', { count: 2, held: true, group: SURGE })), '-detach');
    await operator.release('mover', 2);
    await operator.untilDeployed('mover', 0);
    expect(nodesOf(await operator.live('mover'))).toEqual(['old-1', 'old-2']);
    const request = { NodePool: 'old', MaxNodes: 1, DrainSpec: { Deadline: 3600e9 } };
    const eligibility = async () => (await cluster.get('/v1/node/pool/old/nodes')).map((n) => n.SchedulingEligibility);

    // There is nowhere to go yet, so this one is stuck until it is cancelled.
    expect(await cluster.post('/v1/drains/plan', request)).toMatchObject({ Safe: false });
    const early = await cluster.post('/v1/drains', request);
    expect(await eligibility()).toEqual(['ineligible', 'ineligible']);
    expect(await cluster.delete(`/v1/drain/${early.ID}`)).toMatchObject({ Status: 'canceled' });
    expect(await eligibility()).toEqual(['eligible', 'eligible']);

    const move = { TargetNodeID: (await add('new', 'new-1')).id, Outage: false };
    expect(await cluster.post('/v1/drains/plan', request)).toMatchObject({ Safe: true, Moves: [move, move] });
    const { ID } = await cluster.post('/v1/drains', request);
    const statuses = async () => (await cluster.get(`/v1/drain/${ID}`)).Nodes.map(({ Status }) => Status);
    await operator.untilHeld('mover', 1);
    expect(await statuses()).toEqual(['draining', 'waiting']);

    await cluster.crashAndRestart();

    expect(await statuses()).toEqual(['draining', 'waiting']);
    await operator.release('mover', 1);
    await cluster.until(async () => (await statuses()).join() === 'complete,draining');
    await operator.release('mover', 1);
    await cluster.until(async () => (await cluster.get(`/v1/drain/${ID}`)).Status === 'complete');
    expect(nodesOf(await operator.untilRunning('mover', 2))).toEqual(['new-1', 'new-1']);
    expect(await cluster.allocations('mover')).toHaveLength(4);
    expect(await eligibility()).toEqual(['ineligible', 'ineligible']);
  });
}
