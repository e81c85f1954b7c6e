import { describe, expect, test } from '@jest/globals';
import type { JobOptions } from '../testing/jobs.js';
import {
  cancelDrain,
  Cluster,
  DISTINCT_HOSTS,
  drainNode,
  failDeployment,
  HOUR,
  MINUTE,
  promote,
  registerJob,
  SECOND,
  service,
  setEligibility,
} from '../testing/index.js';

const SURGE = { surge: true };
const UPDATE = registerJob(service({ ...SURGE, release: 'two' }));

/** The job runs on `a`, and `b` is empty. */
function running(options: JobOptions = SURGE): Cluster {
  const c = new Cluster('a');
  c.deploy(service(options));
  c.join('b');
  return c;
}

test.each([
  ['a drain', [drainNode('a')], 0],
  ['an update', [UPDATE], 1],
  ['a drain and then an update', [drainNode('a'), UPDATE], 1],
  ['an update and then a drain', [UPDATE, drainNode('a')], 1],
])('a single copy serves throughout %s', (_, commands, version) => {
  const c = running();
  const watch = c.watch();
  for (const command of commands) c.send(command);
  c.converge();
  expect(watch).toEqual({ fewestServing: 1, mostLive: 2 });
  expect(c.versions()).toEqual([version]);
  expect([c.deployment().status, c.node('a').drain]).toEqual(['successful', null]);
});

test.each([
  ['migrate', drainNode('a')],
  ['update', registerJob(service({ count: 5, release: 'two', update: { MaxSurge: 2 } }))],
])('MaxSurge in the %s block limits the extra copies', (_, command) => {
  const c = running({ count: 5, migrate: { MaxSurge: 2 } });
  const watch = c.watch();
  c.send(command);
  c.converge();
  expect(watch).toEqual({ fewestServing: 5, mostLive: 7 });
  expect(c.allocations()).toHaveLength(10);
});

test('the old copy stops only when its replacement is healthy and discoverable', () => {
  const c = running();
  const old = c.copy();
  c.send(drainNode('a'));
  c.start(c.newest());
  expect(c.waits('a')).toEqual([expect.stringMatching(/serving until its replacement is healthy.*on b/)]);
  const instance = { name: 'web', task: null, portLabel: '', address: '127.0.0.1', port: 0, tags: [] };
  const health = { round: 0, healthy: true };
  c.report([c.newest()], () => ({ health, services: [{ ...instance, passing: false }] }));
  c.report([c.newest()], () => ({ health, serving: false }));
  expect(c.stopping()).toEqual([]);
  c.report([c.newest()], () => ({ health, services: [{ ...instance, passing: true }] }));
  expect(c.stopping()).toMatchObject([{ id: old.id, stop: { reason: 'migrating' } }]);
});

test('with no room, the old copy runs on until the deadline, and says why', () => {
  const c = running();
  c.join('b', { memoryMiB: 50 });
  c.send(drainNode('a'));
  c.wait(HOUR - 1);
  expect(c.waits('a')).toEqual([expect.stringContaining('memory exhausted on 1 node')]);
  c.wait(1);
  expect(c.stopping()).toMatchObject([{ migration: { forced: true } }]);
});

test.each([
  ['a static port', { port: 80 }],
  ['distinct_hosts', { constraints: [DISTINCT_HOSTS] }],
])('with %s, the overlap is on another node or not at all', (_, apart) => {
  const c = running({ ...SURGE, ...apart });
  c.send(setEligibility('b', false));
  c.run(service({ ...SURGE, ...apart, release: 'two' }));
  expect(c.versions()).toEqual([0]);
  c.send(setEligibility('b', true));
  expect(c.nodesOf()).toEqual(['a', 'b']);
});

test('a replacement that fails is retried by the policy, while the old copy serves', () => {
  const c = running();
  const watch = c.watch();
  c.send(drainNode('a'));
  c.fail(c.newest());
  c.wait(30 * SECOND - 1);
  expect(c.nodesOf()).toEqual(['a']);
  c.wait(1);
  c.converge();
  expect([c.nodesOf(), watch.fewestServing]).toEqual([['b'], 1]);
});

test('an old copy that dies meanwhile gets no second replacement', () => {
  const c = running();
  c.send(drainNode('a'));
  c.fail(c.copyOn('a'));
  c.wait(5 * MINUTE);
  expect(c.allocations()).toHaveLength(2);
  expect(c.job().groups).toMatchObject([{ starting: 1, failed: 1 }]);
});

test('with canaries, a drain and a promotion never take a copy away', () => {
  const c = running({ ...SURGE, count: 3 });
  const watch = c.watch();
  c.deploy(service({ ...SURGE, count: 3, release: 'two', update: { Canary: 1 } }));
  c.send(drainNode('a'));
  c.send(promote(c.deployment()));
  c.converge();
  expect([c.versions(), c.drainStatus('a'), watch.fewestServing]).toEqual([[1, 1, 1], 'complete', 3]);
});

test('a replacement whose own node is drained moves on, while the old copy serves', () => {
  const c = running();
  const watch = c.watch();
  c.send(drainNode('a'));
  c.start(c.newest());
  c.join('c');
  c.send(drainNode('b'));
  c.converge();
  expect([c.nodesOf(), watch.fewestServing]).toEqual([['c'], 1]);
});

test('a cancelled drain keeps the old copy and drops the replacement', () => {
  const c = running();
  const old = c.liveIds();
  c.send(drainNode('a'));
  c.start(c.newest());
  c.send(cancelDrain('a'));
  expect(c.liveIds()).toEqual(old);
});

describe.each<[string, (c: Cluster) => void]>([
  ['crashed', (c) => c.fail(c.newest())],
  ['stayed unhealthy', (c) => c.unhealthy(c.newest())],
])('when the new version has %s', (mishap, happen) => {
  test('the failed deployment leaves the old copy, and only that', () => {
    const c = running();
    const old = c.liveIds();
    c.send(UPDATE);
    happen(c);
    c.wait(HOUR);
    expect([c.deployment().status, c.liveIds()]).toEqual(['failed', old]);
  });

  test(`a copy that is drained during a deployment that fails moves at its own version (its replacement ${mishap})`, () => {
    const c = running();
    c.send(drainNode('a'));
    c.send(UPDATE);
    c.exitStopped();
    happen(c);
    c.send(failDeployment(c.deployment()));
    c.wait(5 * MINUTE);
    c.converge();
    expect([c.versions(), c.drainStatus('a')]).toEqual([[0], 'complete']);
  });
});
