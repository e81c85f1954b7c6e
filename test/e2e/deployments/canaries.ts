import { expect, test } from '@jest/globals';
import { ask } from '../testing/copies.js';
import { job, web, worker } from '../testing/job-files.js';
import { idsOf, short } from '../testing/operator.js';

const versionsOf = (allocs) => allocs.map(({ TaskGroup, JobVersion }) => `${TaskGroup} v${JobVersion}`).sort();

export function canaries(operator) {
  const nomad = (...args) => operator.nomad(...args);

  test.concurrent('a canary runs beside the old copies, and is promoted only once it is healthy', async () => {
    const { cluster } = operator;
    await operator.run(job('app', web('app', { count: 2 })));
    const old = await operator.live('app');
    await operator.run(job('app', web('app', { count: 2, held: true, update: 'canary = 1' })), '-detach');
    const [canary] = await operator.untilHeld('app', 1);
    const id = short((await operator.deployment('app')).ID);
    expect(canary.Tags).toEqual(['canary']);
    expect(await nomad('deployment', 'status', id)).toContain('requires manual promotion');
    expect(await cluster.nomad('deployment', 'promote', id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('0/1 healthy allocations'),
    });

    await ask(canary, '/ready');
    await operator.untilDeployment('app', ({ TaskGroups }) => TaskGroups.app.HealthyAllocs === 1);
    expect(idsOf(await operator.live('app'))).toEqual(idsOf([...old, { ID: canary.AllocID }]));
    const [promotion] = await Promise.all([nomad('deployment', 'promote', id), operator.release('app', 1)]);

    expect(promotion).toContain('Deployment completed successfully');
    const now = await operator.untilRunning('app', 2);
    expect(versionsOf(now)).toEqual(['app v1', 'app v1']);
    expect(idsOf(now)).toContain(canary.AllocID);
    await cluster.until(async () => (await cluster.service('app')).map(({ Tags }) => Tags).join() === 'live,live');
  });

  test.concurrent('groups are promoted one at a time', async () => {
    const file = (release) =>
      job('tiers', ...['back', 'front'].map((name) => worker({ name, count: 2, release, update: 'canary = 1' })));
    await operator.run(file('one'));
    await operator.run(file('two'), '-detach');
    const healthy = ({ TaskGroups: { back, front } }) => `${back.HealthyAllocs} and ${front.HealthyAllocs}`;
    const { ID } = await operator.untilDeployment('tiers', (deployment) => healthy(deployment) === '1 and 1');

    await nomad('deployment', 'promote', '-detach', '-group', 'back', short(ID));
    const half = await operator.untilDeployment('tiers', (deployment) => healthy(deployment) === '2 and 1');
    expect(half).toMatchObject({
      Status: 'running',
      TaskGroups: { back: { Promoted: true }, front: { Promoted: false } },
    });
    expect(versionsOf(await operator.live('tiers'))).toEqual([
      'back v1',
      'back v1',
      'front v0',
      'front v0',
      'front v1',
    ]);

    await nomad('job', 'promote', 'tiers');
    expect(versionsOf(await operator.untilRunning('tiers', 4))).toEqual(['back v1', 'back v1', 'front v1', 'front v1']);
  });

  test.concurrent('auto_promote needs no one, and job run follows it to the end', async () => {
    const file = (release) => job('auto', worker({ count: 2, release, update: 'canary = 1\n auto_promote = true' }));
    await operator.run(file('one'));
    expect((await operator.plan(file('two'))).stdout).toContain('1 canary');
    expect(await operator.run(file('two'))).toContain('Deployment completed successfully');
    expect((await operator.deployment('auto')).TaskGroups.app).toMatchObject({ Promoted: true, DesiredCanaries: 1 });
    expect(versionsOf(await operator.untilRunning('auto', 2))).toEqual(['app v1', 'app v1']);
  });
}
