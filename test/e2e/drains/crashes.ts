import { expect, test } from '@jest/globals';
import { Census, Writer } from '../testing/clients.js';
import { job, web } from '../testing/job-files.js';
import { nodesOf, short } from '../testing/operator.js';

export function crashes(operator, stack) {
  /** All three copies start on node-1, so the drain has three steps. */
  async function startOnOneNode(id) {
    await operator.avoiding(await operator.nodeId('node-2'), async () => {
      await operator.run(job(id, web(id, { count: 3, held: true })), '-detach');
      await operator.release(id, 3);
      await operator.untilDeployed(id, 0);
    });
    const census = new Census(operator.cluster, id, await operator.copies(id));
    await census.loop.nextTurn();
    expect(census.fewest).toBe(3);
    return { census, node: await operator.nodeId('node-1') };
  }

  async function expectEachMovedOnce(id, census) {
    expect(nodesOf(await operator.untilRunning(id, 3))).toEqual(['node-2', 'node-2', 'node-2']);
    await operator.cluster.until(() => census.pids.size >= 6);
    await census.loop.nextTurn();
    expect(census.fewest).toBeGreaterThanOrEqual(2);
    expect([...census.pids.values()].map(({ size }) => size)).toEqual([1, 1, 1, 1, 1, 1]);
    const allocs = await operator.cluster.allocations(id);
    expect(allocs.map(({ TaskStates }) => TaskStates.main.Restarts)).toEqual([0, 0, 0, 0, 0, 0]);
  }

  test('keeps two copies answering at every moment', async () => {
    const { census, node } = await startOnOneNode('shop');
    census.releasing = true;

    const output = await operator.nomad('node', 'drain', '-enable', '-yes', short(node));

    expect(output).toContain(`Drain complete for node ${node}`);
    expect(output).toContain(`All allocations on node "${node}" have stopped`);
    await expectEachMovedOnce('shop', census);
  });

  // The embedded services share one process, so killing one kills all of dev.
  const victims = stack === 'embedded' ? ['dev'] : ['api', 'reconciler', 'drainer'];
  test.each(victims)('survives kill -9 of %s: no write is lost, and no task restarts', async (victim) => {
    const { cluster } = operator;
    const id = `outlives-${victim}`;
    const { census, node } = await startOnOneNode(id);
    const writer = new Writer(cluster, id);
    await operator.nomad('node', 'drain', '-enable', '-yes', '-detach', node);
    await operator.untilHeld(id, 1);
    await cluster.until(() => census.pids.size === 4);
    await writer.untilMoreAnswered();

    await (victim === 'dev' ? cluster.crashAndRestart() : cluster.killService(victim));

    await writer.untilMoreAnswered();
    expect((await operator.drainProgress(node)).Status).toBe('draining');
    expect(nodesOf(await operator.live(id))).toEqual(['node-1', 'node-1', 'node-2']);
    census.releasing = true;
    await operator.untilDrained(node);
    await writer.loop.stop();

    await expectEachMovedOnce(id, census);
    const stored = (await cluster.get(`/v1/namespaces?prefix=${id}`)).map(({ Name }) => Name);
    expect(writer.answered.filter((name) => !stored.includes(name))).toEqual([]);
  });
}
