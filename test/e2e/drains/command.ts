import { expect, test } from '@jest/globals';
import { batch, job, onNode, system, web, worker } from '../testing/job-files.js';
import { hasEnded, idsOf, nodesOf, short } from '../testing/operator.js';

export function drainCommand(operator) {
  const drain = (node, ...flags) => operator.nomad('node', 'drain', '-yes', ...flags, short(node));

  /** Three copies on node-1, whose replacements never become healthy. */
  async function startStuckService(id) {
    await operator.avoiding(await operator.nodeId('node-2'), async () => {
      await operator.run(job(id, web(id, { count: 3, held: true })), '-detach');
      await operator.release(id, 3);
      await operator.untilDeployed(id, 0);
    });
    return operator.nodeId('node-1');
  }

  test('is held by an unhealthy replacement, says so, and can be cancelled and then forced', async () => {
    const node = await startStuckService('stuck');
    await drain(node, '-enable', '-detach', '-no-deadline', '-m', 'new kernel');
    const [replacement] = await operator.untilHeld('stuck', 1);
    const stayed = (await operator.untilRunning('stuck', 3)).filter(({ NodeID }) => NodeID === node);

    const { Status, Remaining } = await operator.drainProgress(node);
    expect([Status, stayed.length]).toEqual(['draining', 2]);
    expect(Remaining.map(({ AllocID }) => AllocID).sort()).toEqual(idsOf(stayed));
    expect(Remaining[0]).toMatchObject({ JobID: 'stuck', Reason: expect.stringContaining(short(replacement.AllocID)) });
    expect(await operator.nomad('node', 'status')).toMatch(/node-1 .* true +ineligible +ready/);
    expect((await operator.cluster.nomad('node', 'eligibility', '-enable', node)).output).toMatch(/Error.*drain/);

    await drain(node, '-disable');
    expect(await operator.nomad('node', 'status')).toMatch(/node-1 .* false +eligible +ready/);
    expect(await operator.drainProgress(node)).toEqual({ Status: 'canceled', Remaining: [] });
    expect(idsOf(await operator.live('stuck'))).toEqual(expect.arrayContaining(idsOf(stayed)));

    expect(await drain(node, '-enable', '-force')).toContain('Drain complete');
    expect(nodesOf(await operator.untilRunning('stuck', 3))).toEqual(['node-2', 'node-2', 'node-2']);
  });

  test('stops what is left at its deadline, and leaves the node ineligible', async () => {
    const node = await operator.nodeId('node-1');
    await operator.run(job('pinned', onNode('node-1'), worker({ count: 2 })));
    await operator.run(job('endless', onNode('node-1'), batch('exec sleep 3600')));
    await operator.untilRunning('endless', 1);
    await drain(node, '-enable', '-detach', '-deadline', '1h');
    await operator.untilRunning('pinned', 1);
    expect((await operator.drainProgress(node)).Remaining).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ JobID: 'pinned', Reason: expect.stringContaining('fits nowhere') }),
        expect.objectContaining({ JobID: 'endless', Reason: expect.stringContaining('batch work') }),
      ]),
    );

    expect(await drain(node, '-enable', '-deadline', '1s')).toContain('Drain complete');

    expect((await operator.cluster.get(`/v1/node/${node}/allocations`)).every(hasEnded)).toBe(true);
    expect(await operator.nomad('node', 'status')).toMatch(/node-1 .* false +ineligible +ready/);
    await operator.nomad('node', 'eligibility', '-enable', short(node));
    expect(nodesOf(await operator.untilRunning('pinned', 2))).toEqual(['node-1', 'node-1']);
  });

  test('lets batch work finish, and stops system jobs last', async () => {
    const node = await operator.nodeId('node-1');
    await operator.avoiding(await operator.nodeId('node-2'), async () => {
      await operator.run(job('report', batch('trap "exit 0" USR1; echo working; while :; do sleep 0.2; done')));
      await operator.run(job('queue', worker()));
    });
    await operator.run(job('shipper', system()));
    await operator.untilRunning('shipper', 2);
    const [report] = await operator.untilRunning('report', 1);
    await operator.cluster.until(async () => (await operator.nomad('alloc', 'logs', report.ID)).includes('working'));

    await drain(node, '-enable', '-detach');
    await operator.untilAllocations('queue', (allocs) => allocs.some(hasEnded));
    const reasons = (await operator.drainProgress(node)).Remaining.map(({ JobID, Reason }) => `${JobID}: ${Reason}`);
    expect(reasons.sort()).toEqual([
      expect.stringMatching(/^report: batch work runs until it finishes/),
      expect.stringMatching(/^shipper: system jobs leave last/),
    ]);
    await operator.nomad('alloc', 'signal', '-s', 'SIGUSR1', report.ID);
    await operator.untilDrained(node);

    const [finished, ...others] = await operator.cluster.allocations('report');
    expect([finished.ClientStatus, finished.DesiredStatus, others]).toEqual(['complete', 'run', []]);
    const shipper = (await operator.cluster.allocations('shipper')).find(({ NodeID }) => NodeID === node);
    const endOf = ({ TaskStates }) => Date.parse(TaskStates.main.FinishedAt);
    expect(endOf(shipper)).toBeGreaterThanOrEqual(endOf(finished));
    expect(nodesOf(await operator.live('shipper'))).toEqual(['node-2']);
    expect(nodesOf(await operator.live('queue'))).toEqual(['node-2']);
  });

  test('leaves system jobs alone with -ignore-system', async () => {
    await operator.run(job('monitor', system()));
    const before = await operator.untilRunning('monitor', 2);
    expect(await drain(before[0].NodeID, '-enable', '-ignore-system')).toContain('Drain complete');
    expect(idsOf(await operator.live('monitor'))).toEqual(idsOf(before));
  });
}
