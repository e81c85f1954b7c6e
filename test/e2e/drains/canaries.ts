import { expect, test } from '@jest/globals';
import { ask } from '../testing/copies.js';
import { job, NO_RESTART, web, worker } from '../testing/job-files.js';
import { nodesOf } from '../testing/operator.js';

export function canariesUnderDrain(operator) {
  /** Drains node-1 while it holds three canaries that are not healthy yet; migrate.max_parallel is 1. */
  async function drainCanaries(id, group = '') {
    const [node, spare] = [await operator.nodeId('node-1'), await operator.nodeId('node-2')];
    await operator.avoiding(node, () => operator.run(job(id, worker({ count: 3 }))));
    await operator.avoiding(spare, async () => {
      await operator.run(job(id, web(id, { count: 3, held: true, group, update: 'canary = 3' })), '-detach');
      await operator.untilHeld(id, 3);
    });
    await operator.nomad('node', 'drain', '-enable', '-yes', node);
    return (await operator.untilRunning(id, 6)).filter(({ JobVersion }) => JobVersion === 1);
  }

  test('all return elsewhere as canaries, and can be promoted', async () => {
    const canaries = await drainCanaries('flock');
    expect(nodesOf(canaries)).toEqual(['node-2', 'node-2', 'node-2']);
    expect(canaries.map(({ DeploymentStatus }) => DeploymentStatus.Canary)).toEqual([true, true, true]);

    await operator.release('flock', 3);
    const deployment = await operator.untilDeployment('flock', ({ TaskGroups }) => TaskGroups.app.HealthyAllocs === 3);
    expect(deployment).toMatchObject({ Status: 'running', TaskGroups: { app: { UnhealthyAllocs: 0 } } });
    await operator.nomad('deployment', 'promote', deployment.ID);

    await operator.untilDeployed('flock', 1);
    expect((await operator.untilRunning('flock', 3)).map(({ JobVersion }) => JobVersion)).toEqual([1, 1, 1]);
  });

  test('are still counted as unhealthy if they then really fail', async () => {
    await drainCanaries('doomed', NO_RESTART);
    const [victim] = await operator.untilHeld('doomed', 3);
    await ask(victim, '/exit');

    const { ID, TaskGroups } = await operator.untilDeployment('doomed', (d) => d.TaskGroups.app.UnhealthyAllocs > 0);
    expect(TaskGroups.app).toMatchObject({ HealthyAllocs: 0, UnhealthyAllocs: 1 });
    expect(await operator.cluster.nomad('deployment', 'promote', ID)).toMatchObject({ code: 1 });
  });

  test('end with their group when it is scaled to zero', async () => {
    await drainCanaries('emptied');
    await operator.run(job('emptied', web('emptied', { count: 0, held: true, update: 'canary = 3' })));

    await operator.untilRunning('emptied', 0);
    const deployments = await operator.cluster.get('/v1/job/emptied/deployments');
    expect(deployments.find(({ JobVersion }) => JobVersion === 1).Status).toBe('cancelled');
    expect(deployments.filter(({ Status }) => Status === 'running')).toEqual([]);
  });
}
