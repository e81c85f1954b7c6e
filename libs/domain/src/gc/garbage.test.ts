import { expect, test } from '@jest/globals';
import { TABLE_NAMES } from '../state/snapshot.js';
import { batch, Cluster, COLLECT_GARBAGE, drainNodes, HOUR, SECOND, service, stopJob } from '../testing/index.js';
import { collectGarbage } from './decide.js';

function tablesInUse(c: Cluster): string[] {
  return TABLE_NAMES.filter((name) => c.state[name].size > 0);
}

test.each([false, true])('a stopped job goes with all that it had, once it has exited (purged: %s)', (purge) => {
  const c = new Cluster('a');
  c.deploy(service());
  c.send(stopJob({ purge }));
  c.send(COLLECT_GARBAGE);
  expect(c.stopping()).toHaveLength(1);
  c.exitStopped();
  c.send(COLLECT_GARBAGE);
  expect(tablesInUse(c)).toEqual(['namespaces', 'pools', 'nodes']);
});

test('nothing goes before it is old enough', () => {
  const c = new Cluster('a');
  c.deploy(batch());
  c.wait(HOUR);
  c.exit(c.copy(0, 'report'));
  c.wait(HOUR - 1);
  expect(collectGarbage(c.state, HOUR, c.inputs).events).toEqual([]);
  c.wait(1);
  c.commit('garbage-collection', collectGarbage(c.state, HOUR, c.inputs));
  expect(tablesInUse(c)).toEqual(['namespaces', 'pools', 'nodes']);
});

test('a service that has failed for good, or was scaled to zero, is kept and not restarted', () => {
  const c = new Cluster('a');
  c.deploy(service({ reschedule: { Attempts: 0, Unlimited: false } }));
  c.deploy(service({ id: 'idle', count: 0 }));
  c.fail(c.copy());
  c.send(COLLECT_GARBAGE);
  expect([c.job().status, c.job('idle').status]).toEqual(['dead', 'dead']);
});

test('a job keeps six versions, its last stable one and those that run, and its summary stays the same', () => {
  const c = new Cluster('a');
  c.deploy(service({ release: 'first', count: 2 }));
  c.deploy(service({ release: 'stable', count: 2 }));
  for (let tries = 0; tries < 9; tries++) c.run(service({ release: `try${tries}`, count: 2 }));
  const { groups } = c.job();
  const allocs = c.allocations().length;
  c.send(COLLECT_GARBAGE);
  const kept = new Set(c.state.jobVersions.all().map(({ version }) => version));
  expect([1, 2, 3, 4, 5, 6, 7, 8, 9, 10].filter((version) => !kept.has(version))).toEqual([2, 3, 4]);
  expect(c.allocations().length).toBeLessThan(allocs);
  expect(c.job().groups).toEqual(groups);
});

test("an active deployment's counts do not change", () => {
  const c = new Cluster('a');
  c.run(service());
  c.fail(c.copy());
  c.wait(30 * SECOND);
  c.send(COLLECT_GARBAGE);
  expect(c.deployment().groups).toMatchObject([{ placed: 2, unhealthy: 1 }]);
});

test('a node that is down goes once its work is replaced, and so do finished drains', () => {
  const c = new Cluster('a', 'b', 'drained');
  c.deploy(service());
  c.send(drainNodes(['drained']));
  c.fallSilent('a');
  c.send(COLLECT_GARBAGE);
  expect(
    c.state.nodes
      .all()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(['b', 'drained']);
  expect(c.state.drainOperations.size).toBe(0);
});
