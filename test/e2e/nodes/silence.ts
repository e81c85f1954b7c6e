import { expect, test } from '@jest/globals';
import { ask, isGone } from '../testing/copies.js';
import { job, web, worker } from '../testing/job-files.js';
import { idsOf, nodesOf, short } from '../testing/operator.js';

export function silence(operator) {
  const agentIn = (nodePool, name) => operator.cluster.addAgent({ nodePool, name });
  const statusOf = async ({ id }) => /^Status += (\w+)$/m.exec(await operator.nomad('node', 'status', short(id)))[1];

  test.concurrent("a silent node goes down, its work is replaced, and it stops that work when it's back", async () => {
    const silent = await agentIn('fragile', 'silent');
    await operator.run(job('orphan', 'node_pool = "fragile"', web('orphan')));
    const [old] = await operator.cluster.service('orphan');
    await agentIn('fragile', 'heir');

    await silent.kill();

    await operator.untilAllocations('orphan', (all) => all.some(({ ClientStatus }) => ClientStatus === 'lost'));
    const replacement = await operator.untilRunning('orphan', 1);
    expect(nodesOf(replacement)).toEqual(['heir']);
    expect(await statusOf(silent)).toBe('down');
    expect(await operator.nomad('job', 'status', 'orphan')).toMatch(/^app +0 +0 +1 +0 +0 +1 +0$/m);
    expect((await operator.copies('orphan')).map(({ AllocID }) => AllocID)).not.toContain(old.AllocID);
    expect(await ask(old)).toMatchObject({ ready: true });

    await silent.start();
    await operator.cluster.until(() => isGone(old));
    expect(idsOf(await operator.live('orphan'))).toEqual(idsOf(replacement));
  });

  test.concurrent('with a disconnect block, work is unknown while its node is away, and is kept after', async () => {
    const file = (id, settings) => {
      const disconnect = `disconnect {\n lost_after = "1h"\n ${settings}\n }`;
      const reschedule = 'reschedule {\n delay = "5s"\n delay_function = "constant"\n }';
      return job(id, 'node_pool = "edge"', worker({ group: `${disconnect}\n${reschedule}` }));
    };
    const remote = await agentIn('edge', 'remote');
    await operator.run(file('only-one', 'replace = false'));
    await operator.run(file('stood-in', 'reconcile = "keep_original"'));
    const [onlyOne, original] = [await operator.live('only-one'), await operator.live('stood-in')];
    await agentIn('edge', 'nearby');

    await remote.kill();

    const both = await operator.untilAllocations('stood-in', (all) =>
      all.some(({ NodeName, ClientStatus }) => NodeName === 'nearby' && ClientStatus === 'running'),
    );
    expect(both.map(({ ClientStatus }) => ClientStatus).sort()).toEqual(['running', 'unknown']);
    expect(await statusOf(remote)).toBe('disconnected');
    expect(await operator.cluster.allocations('only-one')).toMatchObject([{ ClientStatus: 'unknown' }]);

    await remote.start();

    await operator.untilAllocations('stood-in', (all) => all.some(({ ClientStatus }) => ClientStatus === 'complete'));
    expect(idsOf(await operator.untilRunning('stood-in', 1))).toEqual(idsOf(original));
    const [kept] = await operator.untilRunning('only-one', 1);
    expect(kept).toMatchObject({ ID: onlyOne[0].ID, TaskStates: { main: { Restarts: 0 } } });
  });

  test.concurrent('a task outlives its agent, and the next agent adopts it', async () => {
    const agent = await agentIn('upgraded', 'restarted');
    // However long the agent takes to start, its copy is not given up.
    const group = 'disconnect {\n lost_after = "1h"\n replace = false\n }';
    await operator.run(job('survivor', 'node_pool = "upgraded"', web('survivor', { group })));
    const [copy] = await operator.cluster.service('survivor');
    const answer = await ask(copy);

    for (const end of ['stop', 'kill']) {
      await agent[end]();
      expect(await ask(copy)).toEqual(answer);
      await agent.start();
      await operator.cluster.until(async () => /success/.test(await operator.nomad('alloc', 'checks', copy.AllocID)));
      expect(await ask(copy)).toEqual(answer);
    }

    expect(await operator.untilRunning('survivor', 1)).toMatchObject([
      { ID: copy.AllocID, TaskStates: { main: { Restarts: 0 } } },
    ]);
    await operator.nomad('job', 'stop', 'survivor');
    await operator.untilRunning('survivor', 0);
    expect(await isGone(copy)).toBe(true);
  });
}
