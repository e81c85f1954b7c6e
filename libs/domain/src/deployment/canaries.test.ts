import { describe, expect, test } from '@jest/globals';
import type { JobSpec } from '../jobspec/index.js';
import type { JobOptions } from '../testing/jobs.js';
import {
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  HOUR,
  MINUTE,
  ns,
  pause,
  promote,
  registerJob,
  reportOn,
  scaleJob,
  SECOND,
  service,
  setEligibility,
} from '../testing/index.js';

function next(count: number, Canary: number, options: JobOptions = {}): JobSpec {
  return service({ count, release: 'two', ...options, update: { Canary, ...options.update } });
}

function running(count: number, ...nodeIds: string[]): Cluster {
  const c = new Cluster(...nodeIds);
  c.deploy(service({ count }));
  return c;
}

describe('promotion', () => {
  test('the old copy serves until the promoted canary has traded its canary tags for the real ones', () => {
    const c = running(1, 'a');
    const old = c.copy();
    c.run(next(1, 1));
    c.converge();
    const instance = { name: 'web', task: null, portLabel: '', address: '127.0.0.1', port: 0, passing: true };
    c.report([c.newest()], () => ({ services: [{ ...instance, tags: ['new'], asCanary: true }] }));
    c.send(promote(c.deployment()));
    expect(c.stopping()).toEqual([]);
    c.report([c.newest()], () => ({ services: [{ ...instance, tags: ['live'] }] }));
    expect(c.stopping()).toMatchObject([{ id: old.id }]);
  });

  test('canaries are extra, may wait past the deadline, and take over when promoted', () => {
    const c = running(3, 'a', 'b');
    const watch = c.watch();
    c.run(next(3, 1));
    expect(c.refusalOf(promote(c.deployment())).message).toBe('Task group "app" has 0/1 healthy allocations');
    c.converge();
    c.wait(HOUR);
    expect(c.versions()).toEqual([0, 0, 0, 1]);
    expect(c.deployment().description).toBe('Deployment is running but requires manual promotion');
    const canary = c.newest();
    c.send(promote(c.deployment()));
    c.converge();
    expect(c.versions()).toEqual([1, 1, 1]);
    expect(c.latest(canary)).toMatchObject({ canary: false, stop: null });
    expect(c.deployment()).toMatchObject({
      status: 'successful',
      groups: [{ promoted: true, healthy: 3, canaryIds: [canary.id] }],
    });
    expect(watch.fewestServing).toBe(2);
  });

  test.each([
    [4, 7, 2],
    [5, 2, 1],
    [1, 1, 3],
  ])('going from %d copies to %d with %d canaries ends with each index once', (from, to, canaries) => {
    const c = running(from, 'a', 'b');
    c.deploy(next(to, canaries));
    expect(c.live().filter(({ jobVersion }) => jobVersion === 1)).toHaveLength(canaries);
    c.send(promote(c.deployment()));
    c.converge();
    expect(c.live().map(({ slot, jobVersion }) => [slot, jobVersion])).toEqual(
      [...Array(to).keys()].map((slot) => [slot, 1]),
    );
    expect(c.deployment().status).toBe('successful');
  });

  test('once the status shows ten healthy canaries, promotion succeeds, though five had failed', () => {
    const c = running(10, 'a', 'b', 'c');
    c.run(next(10, 10));
    c.fail(...c.canaries().slice(0, 5));
    c.converge();
    expect(c.refusalOf(promote(c.deployment())).message).toContain('5/10');
    c.wait(30 * SECOND);
    c.converge();
    expect(c.deployment().groups).toMatchObject([{ placed: 15, healthy: 10, unhealthy: 5 }]);
    c.send(promote(c.deployment()));
    expect(c.deployment().status).toBe('successful');
    expect(c.live()).toHaveLength(10);
  });

  test('groups are promoted one by one', () => {
    const c = new Cluster('a');
    const groups = [{ name: 'x' }, { name: 'y' }];
    c.deploy(service({ groups }));
    c.deploy(next(1, 1, { groups }));
    c.send(promote(c.deployment(), ['x']));
    c.converge();
    c.wait(HOUR);
    expect(c.canaries()).toMatchObject([{ group: 'y' }]);
    expect(c.deployment()).toMatchObject({ status: 'running', groups: [{ promoted: true }, { promoted: false }] });
    c.send(promote(c.deployment(), ['y']));
    expect(c.deployment().status).toBe('successful');
  });

  test('a canary that fits nowhere is placed when a node joins, and promoted unaided', () => {
    const c = running(10, 'a');
    c.run(next(10, 1, { update: { AutoPromote: true } }));
    c.wait(9 * MINUTE);
    expect(c.deployment().description).toBe('Deployment is running pending automatic promotion');
    c.join('b');
    c.converge();
    expect(c.deployment().status).toBe('successful');
  });

  test('after a pause and a resume, the description still asks for promotion', () => {
    const c = running(1, 'a');
    c.deploy(next(1, 1));
    c.send(pause(c.deployment()));
    c.send(pause(c.deployment(), false));
    expect(c.deployment().description).toContain('requires manual promotion');
  });

  test('health reports and a promotion that land before the next pass all stand', () => {
    const c = running(4, 'a', 'b');
    c.run(next(4, 4));
    c.healthy(...c.canaries().slice(0, 2));
    const health = { round: 0, healthy: true };
    const nodes = c
      .canaries()
      .slice(2)
      .map((alloc) => ({ nodeId: alloc.nodeId, reports: [reportOn(alloc, { health })] }));
    c.submit({ type: 'ReportAllocations', nodes });
    c.send(promote(c.deployment()));
    expect(c.deployment()).toMatchObject({ status: 'successful', groups: [{ promoted: true, healthy: 4 }] });
  });
});

describe('while canaries wait', () => {
  test('an old copy that crashes returns at its own version, in its own datacenter', () => {
    const c = new Cluster('a');
    c.join('b', { datacenter: 'dc2' });
    c.deploy(service({ count: 2, job: { Datacenters: ['dc1'] } }));
    c.deploy(next(2, 1, { job: { Datacenters: ['dc2'] } }));
    c.fail(c.copy(1));
    c.wait(30 * SECOND);
    expect(c.copy(1)).toMatchObject({ jobVersion: 0, nodeId: 'a', canary: false });
    expect(c.canaries()).toMatchObject([{ nodeId: 'b' }]);
  });

  test('when the only node dies and another joins, every slot is filled again with no nudge', () => {
    const c = running(3, 'a');
    c.deploy(next(3, 1));
    c.fallSilent('a');
    c.send(COLLECT_GARBAGE);
    c.join('b');
    expect(c.versions()).toEqual([0, 0, 0, 1]);
    expect(c.canaries()).toHaveLength(1);
  });

  test('a newer version gets canaries of its own', () => {
    const c = running(2, 'a');
    c.deploy(next(2, 1));
    c.deploy(next(2, 1, { release: 'three' }));
    expect(c.versions()).toEqual([0, 0, 2]);
  });

  test('a new version does not skip its canaries because the old copies are out of reach', () => {
    const c = new Cluster('a');
    const disconnect = { LostAfter: ns(HOUR), Replace: false };
    c.deploy(service({ count: 2, disconnect }));
    c.fallSilent('a');
    c.join('b');
    c.run(next(2, 1, { disconnect }));
    c.reconnect('a');
    c.converge();
    expect(c.versions()).toEqual([0, 0, 1]);
  });
});

describe('under a drain', () => {
  /** Two old copies on `a`, and two canaries that are not healthy yet on `b`, which is then drained. */
  function drainedCanaries(): Cluster {
    const c = running(2, 'a');
    c.send(setEligibility('a', false));
    c.join('b');
    c.run(next(2, 2));
    c.start(...c.canaries());
    c.join('c');
    c.send(drainNode('b'));
    return c;
  }

  test('more canaries than migrate.max_parallel all return as canaries, and can be promoted', () => {
    const c = drainedCanaries();
    expect(c.canaries()).toMatchObject([{ nodeId: 'c' }, { nodeId: 'c' }]);
    c.converge();
    expect(c.deployment().groups).toMatchObject([{ healthy: 2, unhealthy: 0 }]);
    c.send(promote(c.deployment()));
    expect([c.deployment().status, c.drainStatus('b')]).toEqual(['successful', 'complete']);
  });

  test('a canary that really fails is counted, and one that dies of the drain is not', () => {
    const c = drainedCanaries();
    c.fail(...c.stopping());
    c.fail(c.canaries()[0]!);
    expect(c.deployment().groups).toMatchObject([{ unhealthy: 1 }]);
  });

  test.each([
    ['scaling to zero', scaleJob(0)],
    ['removing the group', registerJob(service({ name: 'other', count: 0 }))],
  ])('%s in the middle ends cleanly', (_, command) => {
    const c = drainedCanaries();
    c.send(command);
    c.converge();
    expect(c.job().status).toBe('dead');
    expect([c.deployment().status, c.drainStatus('b')]).toEqual(['cancelled', 'complete']);
    expect(c.state.openEvaluationsByJob.names()).toEqual([]);
  });

  test('healthy canaries do not stand in for old copies in the budget', () => {
    const c = running(2, 'a');
    c.join('b');
    c.deploy(next(2, 2));
    c.send(drainNode('a'));
    expect(c.stopping().filter(({ canary }) => !canary)).toHaveLength(1);
    c.converge();
    expect(c.versions()).toEqual([0, 0, 1, 1]);
  });

  test('after a failure at the canary stage, old copies move without waiting for the deadline', () => {
    const c = running(3, 'a', 'b');
    c.run(next(3, 1));
    c.unhealthy(...c.canaries());
    c.wait(10 * MINUTE);
    c.send(drainNode('a'));
    c.converge();
    expect([c.deployment().status, c.drainStatus('a')]).toEqual(['failed', 'complete']);
    expect(c.versions()).toEqual([0, 0, 0]);
  });
});
