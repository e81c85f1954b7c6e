import { expect, test } from '@jest/globals';
import { job, worker } from '../testing/job-files.js';
import { idsOf, nodesOf } from '../testing/operator.js';

export function pools(operator) {
  const pool = (...args) => operator.nomad('node', 'pool', ...args);
  const refusal = (cause) => ({ code: 1, stderr: expect.stringMatching(cause) });

  test.concurrent('a pool is created, holds its jobs until a node joins, and is deleted only when empty', async () => {
    const { cluster } = operator;
    const apply = (input) => cluster.nomadWith({ input }, 'node', 'pool', 'apply', '-');
    expect(await apply('node_pool "gpu" { description = "Big cards" }')).toMatchObject({ code: 0 });
    expect(await apply('node_pool "unused" {}')).toMatchObject({ code: 0 });
    expect(await pool('list')).toMatch(/^all [^]*^default [^]*^gpu +Big cards$[^]*^unused /m);
    expect(await pool('info', 'gpu')).toMatch(/^Description += Big cards$/m);

    await operator.run(job('training', 'node_pool = "gpu"', worker()), '-detach');
    expect(await operator.nomad('job', 'status', 'training')).toContain('No nodes were eligible');
    await cluster.addAgent({ nodePool: 'gpu', name: 'gpu-1' });
    expect(nodesOf(await operator.untilRunning('training', 1))).toEqual(['gpu-1']);
    expect(await pool('nodes', 'gpu')).toMatch(/^ID .*\n\w+ +dc1 +gpu-1 .* ready\n$/);
    expect(await pool('nodes', 'all')).toContain('gpu-1');
    expect(await pool('jobs', 'gpu')).toMatch(/^training +service/m);

    expect(await cluster.nomad('node', 'pool', 'delete', 'gpu')).toMatchObject(refusal(/has .*node/));
    expect(await cluster.nomad('node', 'pool', 'delete', 'default')).toMatchObject(refusal(/built.in|not allowed/));
    await pool('delete', 'unused');
    expect(await pool('list')).not.toContain('unused');
  });

  test.concurrent('a rebalance spreads copies onto a new node, and a second one moves nothing', async () => {
    const { cluster } = operator;
    const route = '/v1/node/pool/racks/rebalance';
    await cluster.addAgent({ nodePool: 'racks', name: 'rack-a', meta: { rack: 'a' } });
    expect(await pool('list')).toMatch(/^racks /m);
    await operator.run(
      job('spread', 'node_pool = "racks"', 'spread { attribute = "${meta.rack}" }', worker({ count: 4 })),
    );
    const added = await cluster.addAgent({ nodePool: 'racks', name: 'rack-b', meta: { rack: 'b' } });

    const move = { JobID: 'spread', TargetNodeID: added.id, Outage: false };
    expect(await cluster.post(`${route}/plan`)).toMatchObject({ Safe: true, Moves: [move, move] });
    expect(nodesOf(await operator.live('spread'))).toEqual(['rack-a', 'rack-a', 'rack-a', 'rack-a']);
    await cluster.post(route);
    await cluster.until(async () => (await cluster.get(route)).Status === 'complete');
    const balanced = await operator.untilRunning('spread', 4);
    expect(nodesOf(balanced)).toEqual(['rack-a', 'rack-a', 'rack-b', 'rack-b']);
    expect(await cluster.allocations('spread')).toHaveLength(6);

    expect(await cluster.post(route)).toMatchObject({ Status: 'complete', Moves: [] });
    expect(idsOf(await operator.live('spread'))).toEqual(idsOf(balanced));
  });
}
