import { expect, test } from '@jest/globals';
import { job, system, web, worker } from '../testing/job-files.js';
import { idsOf, short } from '../testing/operator.js';

export function rolling(operator) {
  const nomad = (...args) => operator.nomad(...args);
  const updatedOf = async (id) => (await operator.live(id)).filter(({ JobVersion }) => JobVersion === 1);

  test.concurrent('a rollout takes max_parallel copies at a time, and none while it is paused', async () => {
    await operator.run(job('rolled', worker({ count: 3 })));
    await operator.run(job('rolled', web('rolled', { count: 3, held: true, update: 'max_parallel = 2' })), '-detach');
    await operator.untilHeld('rolled', 2);
    const id = short((await operator.deployment('rolled')).ID);

    await nomad('deployment', 'pause', id);
    await operator.release('rolled', 2);
    await operator.untilDeployment('rolled', ({ TaskGroups }) => TaskGroups.app.HealthyAllocs === 2);
    await nomad('job', 'eval', '-detach', 'rolled'); // Answered after a pass of the scheduler.
    expect(await updatedOf('rolled')).toHaveLength(2);
    expect(await nomad('deployment', 'status', id)).toMatch(/^Status += paused$/m);

    const [resumed] = await Promise.all([nomad('deployment', 'resume', id), operator.release('rolled', 1)]);
    expect(resumed).toContain('Deployment completed successfully');
    expect(await updatedOf('rolled')).toHaveLength(3);
  });

  test.concurrent('a system job rolls one node at a time, here with health set by hand', async () => {
    await operator.run(job('daemon', system()));
    await operator.run(job('daemon', system({ release: 'two', update: 'health_check = "manual"' })), '-detach');
    const { ID } = await operator.deployment('daemon');

    for (const step of [1, 2]) {
      await operator.cluster.until(async () => (await updatedOf('daemon')).length >= step);
      await operator.untilRunning('daemon', 2);
      const updated = await updatedOf('daemon');
      expect(updated).toHaveLength(step);
      const HealthyAllocationIDs = idsOf(updated.filter(({ DeploymentStatus }) => !DeploymentStatus?.Healthy));
      await operator.cluster.post(`/v1/deployment/allocation-health/${ID}`, { DeploymentID: ID, HealthyAllocationIDs });
    }

    expect(await nomad('deployment', 'status', '-monitor', short(ID))).toContain('Deployment completed successfully');
  });

  test.concurrent('a change of tags is made in place', async () => {
    const file = job('tagged', web('tagged'));
    await operator.run(file);
    const [{ ID, TaskStates }] = await operator.live('tagged');
    const retagged = file.replace('["live"]', '["blue"]');
    expect((await operator.plan(retagged)).stdout).toContain('1 in-place update');

    await operator.run(retagged);

    const { StartedAt } = TaskStates.main;
    expect(await operator.cluster.allocations('tagged')).toMatchObject([
      { ID, JobVersion: 1, TaskStates: { main: { StartedAt, Restarts: 0 } } },
    ]);
    expect(await nomad('service', 'list')).toMatch(/^tagged +\[blue\]$/m);
  });
}
