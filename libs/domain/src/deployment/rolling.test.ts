import { describe, expect, test } from '@jest/globals';
import {
  Cluster,
  COLLECT_GARBAGE,
  drainNode,
  evaluateJob,
  HOUR,
  MINUTE,
  onNode,
  pause,
  promote,
  service,
  spreadOver,
  system,
  where,
} from '../testing/index.js';

describe('a rolling update', () => {
  test('first placements are not limited, and success needs every copy healthy', () => {
    const c = new Cluster('a');
    c.run(service({ count: 3 }));
    c.healthy(c.copy(0), c.copy(1));
    c.start(c.copy(2));
    expect(c.deployment()).toMatchObject({
      description: 'Deployment is running',
      groups: [{ desiredTotal: 3, placed: 3, healthy: 2 }],
    });
    expect(c.job().current.stable).toBe(false);
    c.healthy(c.copy(2));
    expect(c.deployment()).toMatchObject({ status: 'successful', description: 'Deployment completed successfully' });
    expect(c.job().current.stable).toBe(true);
  });

  test.each([1, 2])('takes %d at a time, as max_parallel says', (MaxParallel) => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ count: 5 }));
    const watch = c.watch();
    c.deploy(service({ count: 5, release: 'two', update: { MaxParallel } }));
    expect(watch).toEqual({ fewestServing: 5 - MaxParallel, mostLive: 5 });
    expect(c.versions()).toEqual([1, 1, 1, 1, 1]);
  });

  test('the old copy exits first, and the next goes only when the new one is healthy', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2 }));
    c.run(service({ count: 2, release: 'two' }));
    expect(c.newest().waitsFor).toEqual([c.stopping()[0]?.id]);
    c.exitStopped();
    c.start(c.newest());
    expect(c.versions()).toEqual([0, 1]);
    c.healthy(c.newest());
    expect(c.versions()).toEqual([1, 1]);
  });

  test('max_parallel = 0 replaces everything at once, with no deployment', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3, update: { MaxParallel: 0 } }));
    c.run(service({ count: 3, release: 'two', update: { MaxParallel: 0 } }));
    expect(c.versions()).toEqual([1, 1, 1]);
    expect(c.job().deploymentId).toBeNull();
  });

  test('a broken version takes one copy, however often it fails and garbage is collected', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ count: 5 }));
    c.run(service({ count: 5, release: 'broken' }));
    c.exitStopped();
    for (let round = 0; round < 8; round++) {
      c.fail(...c.live().filter(({ jobVersion }) => jobVersion === 1));
      c.send(COLLECT_GARBAGE);
      c.send(evaluateJob());
      c.wait(3 * MINUTE);
    }
    expect(c.deployment().status).toBe('failed');
    expect(c.versions().filter((version) => version === 0)).toHaveLength(4);
  });

  test('a sick copy is replaced first, so it never blocks its own cure', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3 }));
    c.falter(c.copy(2));
    c.run(service({ count: 3, release: 'cure' }));
    expect(c.stopping()).toMatchObject([{ slot: 2 }]);
  });

  test('a newer version cancels the deployment and takes over', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3 }));
    const watch = c.watch();
    c.run(service({ count: 3, release: 'two' }));
    const overtaken = c.deployment();
    c.deploy(service({ count: 3, release: 'three' }));
    expect(c.deployment(overtaken).description).toBe('Cancelled due to newer version of job');
    expect(c.versions()).toEqual([2, 2, 2]);
    expect(watch.fewestServing).toBe(2);
  });

  test('a pause holds the roll and the deadline, and a resume goes on', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 3 }));
    c.run(service({ count: 3, release: 'two' }));
    c.send(pause(c.deployment()));
    c.converge();
    c.wait(HOUR);
    expect(c.versions()).toEqual([0, 0, 1]);
    expect(c.deployment()).toMatchObject({ status: 'paused', description: 'Deployment is paused' });
    c.send(pause(c.deployment(), false));
    c.wait(9 * MINUTE);
    c.converge();
    expect(c.deployment().status).toBe('successful');
  });

  test('a node with no room for two copies gets the new one when the old has exited', () => {
    const c = new Cluster('a');
    c.deploy(service({ memoryMiB: 1000 }));
    c.run(service({ id: 'rival', memoryMiB: 1000 }));
    const { evalId } = c.run(service({ memoryMiB: 1000, release: 'two' }));
    expect(c.state.evaluations.get(evalId!)?.failures).toEqual([]);
    c.converge();
    expect(c.versions()).toEqual([1]);
  });
});

describe('an update keeps what it cannot replace', () => {
  test.each([
    ['more memory than any node has', { memoryMiB: 2000 }],
    ['a constraint that no node meets', { constraints: [onNode('nowhere')] }],
  ])('a version that asks for %s leaves the old copy running', (_, change) => {
    const c = new Cluster('a');
    c.deploy(service());
    const old = c.liveIds();
    c.deploy(service(change));
    expect(c.liveIds()).toEqual(old);
    expect(c.blocked()?.unplaced).toBe(1);
    c.wait(10 * MINUTE);
    expect([c.deployment().status, c.liveIds()]).toEqual(['failed', old]);
  });

  test.each([
    ['smaller', 200, 600],
    ['larger', 900, 900],
  ])('a %s copy that follows another on its node holds the greater of their needs, once', (_, memoryMiB, held) => {
    const c = new Cluster('a');
    c.deploy(service({ memoryMiB: 600, port: 80 }));
    for (const release of ['two', 'three']) c.run(service({ memoryMiB, port: 80, release }));
    c.changeLeader();
    expect([c.versions(), c.state.usage.of('a').memoryMiB]).toEqual([[2], held]);
    c.exitStopped();
    expect(c.state.usage.of('a').memoryMiB).toBe(memoryMiB);
  });

  test('when only one larger copy fits, only one old copy is stopped', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2, memoryMiB: 400 }));
    c.deploy(service({ count: 2, memoryMiB: 600, update: { MaxParallel: 2 } }));
    expect(c.live()).toHaveLength(2);
    expect(c.allocations()).toHaveLength(3);
  });

  test('a blocked job of higher priority does not take the room of a copy that is being updated', () => {
    const c = new Cluster('a');
    c.deploy(service({ memoryMiB: 1000 }));
    c.run(service({ id: 'rival', memoryMiB: 1000, job: { Priority: 80 } }));
    c.deploy(service({ memoryMiB: 1000, release: 'two' }));
    expect(c.versions()).toEqual([1]);
  });
});

describe('in place or destructive', () => {
  test.each([
    ['the priority', { job: { Priority: 80 } }],
    ['a spread', { group: spreadOver('node.datacenter') }],
    ['the update block', { update: { Canary: 1 } }],
    ['surge', { surge: true }],
    ['a constraint that the nodes meet', { constraints: [where('node.datacenter', 'dc1')] }],
  ])('changing %s advances the version and restarts nothing', (_, change) => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ count: 3, port: 'dynamic' }));
    const before = c.live().map(({ id, ports }) => ({ id, ports, jobVersion: 1 }));
    c.run(service({ count: 3, port: 'dynamic', ...change }));
    expect(c.live()).toMatchObject(before);
    c.converge();
    expect(c.deployment()).toMatchObject({ jobVersion: 1, status: 'successful' });
  });

  test.each([
    ['meta', { job: { Meta: { colour: 'blue' } } }],
    ['resources', { memoryMiB: 200 }],
    ['ports', { port: 80 }],
  ])('changing %s replaces the copy', (_, change) => {
    const c = new Cluster('a');
    c.deploy(service());
    c.run(service(change));
    expect(c.stopping()).toMatchObject([{ stop: { reason: 'updating' } }]);
  });

  test.each([
    ['replaced', service, ['a', 'a']],
    ['stopped', system, ['a']],
  ])('copies in a dropped datacenter are %s, and the others update in place', (_, kind, nodes) => {
    const c = new Cluster('a');
    c.join('b', { datacenter: 'dc2' });
    const web = { id: 'web', count: nodes.length };
    c.deploy(kind({ ...web, job: { Datacenters: ['dc1', 'dc2'] } }));
    const stays = c.copyOn('a');
    c.deploy(kind({ ...web, job: { Datacenters: ['dc1'] } }));
    expect(c.nodesOf()).toEqual(nodes);
    expect(c.latest(stays)).toMatchObject({ jobVersion: 1, stop: null });
    expect(c.deployment().status).toBe('successful');
  });

  test('a verdict from before an in-place update does not count for it', () => {
    const c = new Cluster('a');
    c.deploy(service());
    c.run(service({ job: { Priority: 80 } }));
    c.report([c.copy()], () => ({ health: { round: 0, healthy: true } }));
    expect(c.deployment()).toMatchObject({ status: 'running', groups: [{ healthy: 0 }] });
  });
});

describe('a system job', () => {
  test('rolls one node at a time, whatever else wakes it meanwhile', () => {
    const c = new Cluster('a', 'b', 'c', 'd');
    c.deploy(system());
    c.run(system({ release: 'two' }));
    c.exitStopped();
    c.start(c.newest('logs'));
    c.join('d', { meta: { restarted: 'yes' } });
    c.send({ type: 'EvaluateNode', nodeId: 'c' });
    expect(c.versions('logs')).toEqual([0, 0, 0, 1]);
    const watch = c.watch('logs');
    c.converge();
    expect(c.versions('logs')).toEqual([1, 1, 1, 1]);
    expect(watch.fewestServing).toBe(3);
  });

  test('keeps to one node in a group while its other group turns healthy', () => {
    const c = new Cluster('a', 'b', 'c', 'd');
    const groups = [{ name: 'slow' }, { name: 'quick' }];
    const updated = (name: string) =>
      c.live('logs').filter(({ group, jobVersion }) => group === name && jobVersion === 1);
    c.deploy(system({ groups }));
    c.run(system({ groups, release: 'two' }));
    c.exitStopped();
    c.start(...updated('slow'));
    c.healthy(...updated('quick'));
    expect([updated('slow').length, updated('quick').length]).toEqual([1, 2]);
  });

  test('gives a node that missed a whole deployment the version that the others run, while canaries wait', () => {
    const c = new Cluster('a', 'b', 'c');
    c.deploy(system());
    c.fallSilent('c');
    c.deploy(system({ release: 'two' }));
    c.deploy(system({ release: 'three', update: { Canary: 50 } }));
    c.reconnect('c');
    expect(c.copyOn('c', 'logs').jobVersion).toBe(1);
  });

  test('replaces a canary whose node is drained', () => {
    const c = new Cluster('a', 'b', 'c');
    c.deploy(system());
    c.deploy(system({ release: 'two', update: { Canary: 10 } }));
    c.send(drainNode(c.canaries('logs')[0]!.nodeId));
    c.converge();
    expect(c.versions('logs')).toEqual([0, 1]);
    c.send(promote(c.deployment('logs')));
    c.converge();
    expect(c.deployment('logs').status).toBe('successful');
  });

  test('finishes its deployment when nodes come and go', () => {
    const c = new Cluster('a', 'b', 'c');
    c.deploy(system());
    c.run(system({ release: 'two' }));
    c.fallSilent('a', 'b');
    c.join('d');
    c.converge();
    expect(c.deployment('logs')).toMatchObject({ status: 'successful', groups: [{ desiredTotal: 2, healthy: 2 }] });
  });

  test('takes canary as a percentage, rounded up', () => {
    const c = new Cluster('a', 'b', 'c', 'd');
    c.deploy(system());
    c.deploy(system({ release: 'two', update: { Canary: 30, MaxParallel: 3 } }));
    expect(c.versions('logs')).toEqual([0, 0, 1, 1]);
    c.send(promote(c.deployment('logs')));
    c.converge();
    expect(c.versions('logs')).toEqual([1, 1, 1, 1]);
    expect(c.deployment('logs').status).toBe('successful');
  });
});

test('a node that has never had room for a system job does not hold up its update elsewhere', () => {
  const c = new Cluster('a', 'b');
  c.join('full', { memoryMiB: 50 });
  c.deploy(system({ id: 'web' }));
  c.deploy(system({ id: 'web', release: 'two' }));
  expect([c.versions(), c.blocked()?.unplaced, c.deployment().status]).toEqual([[1, 1], 1, 'running']);
});

test('a copy that waits to be replaced is updated in place once its node comes to suit the new version', () => {
  const c = new Cluster('a');
  c.deploy(service());
  const before = c.liveIds();
  c.run(service({ constraints: [where('meta.rack', 'r1')], update: { Canary: 1 } }));
  c.join('b', { meta: { rack: 'r1' } });
  c.join('a', { meta: { rack: 'r1' } });
  expect(c.live().filter(({ canary }) => !canary)).toMatchObject([{ id: before[0], jobVersion: 1 }]);
});
