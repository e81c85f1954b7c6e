import { expect, test } from '@jest/globals';
import { job, NO_RESTART, web, worker } from '../testing/job-files.js';
import { idsOf, short } from '../testing/operator.js';

export function failures(operator) {
  test.concurrent('auto_revert rolls a crashing version back, and job run follows the rollback', async () => {
    const file = (script, update) =>
      job('reverting', worker({ count: 2, script, group: NO_RESTART, update: `auto_revert = true\n ${update}` }));
    await operator.run(file(undefined, ''));
    const before = await operator.live('reverting');

    // Without a progress deadline, the first unhealthy copy fails the deployment.
    const { code, stdout } = await operator.cluster.runJob(
      file('exit 1', 'progress_deadline = "0s"\n min_healthy_time = "2m"'),
    );

    expect(code).toBe(1);
    expect(stdout).toMatch(
      /unhealthy allocations - rolling back to job version 0[^]*Deployment completed successfully/,
    );
    const after = await operator.untilRunning('reverting', 2);
    expect(after.map(({ JobVersion }) => JobVersion)).toEqual([2, 2]);
    expect(idsOf(after).filter((id) => idsOf(before).includes(id))).toHaveLength(1);
    const history = await operator.nomad('job', 'history', 'reverting');
    expect(history.match(/(?<=^Stable += )\w+/gm)).toEqual(['true', 'false', 'true']);
  });

  test.concurrent('deployment fail stops the canary, and leaves the old copy alone', async () => {
    await operator.run(job('doubted', web('doubted')));
    const old = await operator.live('doubted');
    await operator.run(job('doubted', web('doubted', { held: true, update: 'canary = 1' })), '-detach');
    await operator.untilHeld('doubted', 1);
    const id = short((await operator.deployment('doubted')).ID);
    const monitor = operator.cluster.nomad('deployment', 'status', '-monitor', id);

    await operator.nomad('deployment', 'fail', '-detach', id);

    expect((await monitor).stdout).toContain('Deployment marked as failed');
    expect(idsOf(await operator.untilRunning('doubted', 1))).toEqual(idsOf(old));
  });

  test.concurrent('a deployment that can place nothing fails at its progress deadline', async () => {
    const update = 'healthy_deadline = "1s"\n progress_deadline = "2s"';
    const { code, stdout } = await operator.cluster.runJob(job('giant', worker({ memory: 100_000, update })));

    expect(code).toBe(1);
    expect(stdout).toMatch(/"memory" exhausted on 2 nodes[^]*Failed due to progress deadline/);
    expect(await operator.cluster.allocations('giant')).toEqual([]);
  });
}
