import { describe, expect, test } from '@jest/globals';
import {
  batch,
  Cluster,
  DISTINCT_HOSTS,
  evaluateJob,
  onNode,
  service,
  setEligibility,
  spreadOver,
  stopJob,
  where,
} from '../testing/index.js';

function inDatacenters(nodes: Record<string, string>): Cluster {
  const c = new Cluster();
  for (const [nodeId, datacenter] of Object.entries(nodes)) c.join(nodeId, { datacenter });
  return c;
}

describe('where a copy may go', () => {
  test('only to its datacenters, which may be a pattern', () => {
    const c = inDatacenters({ a: 'us-1', b: 'eu-1', c: 'eu-2' });
    c.run(service({ count: 4, job: { Datacenters: ['eu-*'] } }));
    expect(c.nodesOf()).toEqual(['b', 'b', 'c', 'c']);
  });

  test('only to its pool, and anywhere from the pool all', () => {
    const c = new Cluster('a');
    c.join('b', { pool: 'gpu' });
    for (const NodePool of ['default', 'gpu', 'all']) c.run(service({ id: NodePool, count: 2, job: { NodePool } }));
    expect([c.nodesOf('default'), c.nodesOf('gpu'), c.nodesOf('all')]).toEqual([
      ['a', 'a'],
      ['b', 'b'],
      ['a', 'b'],
    ]);
  });

  test('only to a ready, eligible node', () => {
    const c = new Cluster('a', 'b', 'c');
    c.fallSilent('a');
    c.send(setEligibility('b', false));
    c.run(service({ count: 2 }));
    expect(c.nodesOf()).toEqual(['c', 'c']);
  });

  test('only to a node that meets the constraints of the job and of the group', () => {
    const c = new Cluster();
    c.join('a', { nodeClass: 'big' });
    c.join('b', { meta: { disk: 'ssd' } });
    c.join('c', { nodeClass: 'big', meta: { disk: 'ssd' } });
    c.run(
      service({
        count: 2,
        constraints: [where('meta.disk', 'ssd')],
        job: { Constraints: [where('node.class', 'big')] },
      }),
    );
    expect(c.nodesOf()).toEqual(['c', 'c']);
  });

  test('distinct_hosts puts one copy on each node, and blocks the rest', () => {
    const c = new Cluster('a', 'b');
    c.run(service({ count: 3, constraints: [DISTINCT_HOSTS] }));
    expect(c.nodesOf()).toEqual(['a', 'b']);
    expect(c.blocked()).toMatchObject({ unplaced: 1, filtered: [['distinct_hosts', 2]] });
  });

  test('distinct_hosts on the job keeps its groups apart too', () => {
    const c = new Cluster('a', 'b');
    c.run(service({ groups: [{ name: 'x' }, { name: 'y' }], job: { Constraints: [DISTINCT_HOSTS] } }));
    expect(c.nodesOf()).toEqual(['a', 'b']);
  });

  test('a distinct_hosts job that is on every node can still be updated', () => {
    const c = new Cluster('a', 'b');
    c.deploy(service({ count: 2, constraints: [DISTINCT_HOSTS] }));
    c.deploy(service({ count: 2, constraints: [DISTINCT_HOSTS], release: 'two' }));
    expect([c.nodesOf(), c.versions()]).toEqual([
      ['a', 'b'],
      [1, 1],
    ]);
  });

  test('adding distinct_hosts moves only the copies that break it', () => {
    const c = new Cluster('a');
    c.deploy(service({ count: 2 }));
    c.join('b');
    c.deploy(service({ count: 2, constraints: [DISTINCT_HOSTS] }));
    expect(c.nodesOf()).toEqual(['a', 'b']);
    expect(c.allocations()).toHaveLength(3);
  });

  test('distinct_property limits the copies per value, and passes over nodes that have none', () => {
    const c = new Cluster('bare');
    for (const [nodeId, rack] of Object.entries({ a: 'r1', b: 'r1', c: 'r2' })) c.join(nodeId, { meta: { rack } });
    c.run(
      service({ count: 5, constraints: [{ Operand: 'distinct_property', LTarget: '${meta.rack}', RTarget: '2' }] }),
    );
    expect(c.nodesOf()).toEqual(['a', 'b', 'c', 'c']);
    expect(c.blocked()?.unplaced).toBe(1);
  });
});

describe('which node is best', () => {
  test('different jobs are packed onto the fullest node that fits', () => {
    const c = new Cluster('a', 'b');
    c.run(service({ id: 'first', memoryMiB: 500, constraints: [onNode('b')] }));
    c.run(service({ id: 'second', memoryMiB: 400 }));
    c.run(service({ id: 'third', memoryMiB: 400 }));
    expect([c.nodesOf('second'), c.nodesOf('third')]).toEqual([['b'], ['a']]);
  });

  test('copies of one group keep apart', () => {
    const c = new Cluster('a', 'b', 'c');
    c.run(service({ count: 6 }));
    expect(c.nodesOf()).toEqual(['a', 'a', 'b', 'b', 'c', 'c']);
  });

  test('an even spread counts values, not nodes', () => {
    const c = inDatacenters({ a: 'dc1', b: 'dc1', c: 'dc1', d: 'dc2' });
    c.run(service({ count: 6, group: spreadOver('node.datacenter') }));
    expect(c.nodesOf()).toEqual(['a', 'b', 'c', 'd', 'd', 'd']);
  });

  test('a spread with targets follows their shares, and the others share the rest', () => {
    const c = inDatacenters({ a: 'dc1', b: 'dc2', c: 'dc3' });
    c.run(service({ count: 10, job: spreadOver('node.datacenter', { dc1: 70, dc2: 20 }) }));
    expect(c.nodesOf().join('')).toBe('aaaaaaabbc');
  });

  test('a spread is a preference: what does not fit its share goes elsewhere', () => {
    const c = inDatacenters({ a: 'dc1', b: 'dc2' });
    c.run(service({ count: 3, memoryMiB: 500, group: spreadOver('node.datacenter', { dc1: 100 }) }));
    expect(c.nodesOf()).toEqual(['a', 'a', 'b']);
  });

  test.each([false, true])('a rolling update keeps the spread (surge: %s)', (surge) => {
    const c = inDatacenters({ a: 'dc1', b: 'dc1', c: 'dc2' });
    const web = { count: 4, surge, group: spreadOver('node.datacenter') };
    c.deploy(service(web));
    c.deploy(service({ ...web, release: 'two' }));
    expect(c.nodesOf().filter((nodeId) => nodeId === 'c')).toHaveLength(2);
  });

  test('a rolling update with surge leaves copies as far apart as it found them', () => {
    const c = new Cluster('a', 'b', 'c');
    c.deploy(service({ count: 3, surge: true }));
    for (const release of ['two', 'three']) {
      c.deploy(service({ count: 3, surge: true, release }));
      expect(c.nodesOf()).toEqual(['a', 'b', 'c']);
    }
  });
});

describe('what does not fit', () => {
  test.each([
    ['cpu', { cpuMhz: 1001 }],
    ['memory', { memoryMiB: 1001 }],
    ['disk', { group: { EphemeralDisk: { SizeMB: 100_001 } } }],
  ])('blocks, and says that %s is exhausted', (dimension, needs) => {
    const c = new Cluster('a', 'b');
    const { evalId } = c.run(service(needs));
    const evaluation = c.state.evaluations.get(evalId!);
    expect(evaluation).toMatchObject({
      status: 'complete',
      failures: [{ nodesEvaluated: 2, exhausted: [[dimension, 2]] }],
    });
    expect(c.state.evaluations.get(evaluation!.blockedEvalId)).toMatchObject({
      status: 'blocked',
      trigger: 'queued-allocs',
    });
    expect(c.job()).toMatchObject({ status: 'pending', groups: [{ queued: 1 }] });
  });

  test('names the constraint or the driver that excludes a node', () => {
    const c = new Cluster('a');
    c.join('b', { drivers: [] });
    c.run(service({ constraints: [onNode('b')] }));
    expect(c.blocked()?.filtered).toEqual([
      ['${node.unique.name} = b', 1],
      ['missing drivers: raw_exec', 1],
    ]);
  });

  test('what a node reserves is not given out', () => {
    const c = new Cluster();
    c.join('a', { reserved: { cpuMhz: 0, memoryMiB: 500, diskMiB: 0 } });
    c.run(service({ count: 2, memoryMiB: 500 }));
    expect(c.live()).toHaveLength(1);
  });

  test.each<[string, (c: Cluster) => unknown]>([
    ['a node joins', (c) => c.join('new')],
    ['a node returns', (c) => c.join('down')],
    ['a node grows', (c) => c.join('small', { memoryMiB: 1000 })],
    ['a node turns eligible', (c) => c.send(setEligibility('closed', true))],
    ['other work finishes', (c) => c.exit(c.copy(0, 'report'))],
  ])('is placed when %s', (_, makeRoom) => {
    const c = new Cluster('busy');
    c.deploy(batch({ memoryMiB: 1000 }));
    for (const nodeId of ['down', 'closed']) c.join(nodeId);
    c.join('small', { memoryMiB: 50 });
    c.fallSilent('down');
    c.send(setEligibility('closed', false));
    c.run(service());
    expect(c.live()).toEqual([]);
    makeRoom(c);
    expect(c.live()).toHaveLength(1);
    expect(c.blocked()).toBeUndefined();
  });

  test('memory stays taken until its holder has exited', () => {
    const c = new Cluster('a');
    c.deploy(service({ id: 'old', memoryMiB: 1000 }));
    c.send(stopJob({ jobId: 'old', purge: true }));
    c.run(service());
    expect(c.live()).toEqual([]);
    c.exitStopped();
    expect(c.live()).toHaveLength(1);
  });

  test('room goes to the highest priority first', () => {
    const c = new Cluster();
    for (const Priority of [20, 80, 50]) c.run(service({ id: `p${Priority}`, memoryMiB: 1000, job: { Priority } }));
    c.join('a');
    c.join('b');
    expect([c.nodesOf('p80'), c.nodesOf('p50'), c.nodesOf('p20')]).toEqual([['a'], ['b'], []]);
  });

  test('a job has one blocked evaluation, with the reason that is true now', () => {
    const c = new Cluster();
    c.run(service());
    c.send(evaluateJob());
    c.join('a', { memoryMiB: 50 });
    expect(c.state.blockedEvaluationsByJob.get('default/web')).toMatchObject([
      { failures: [{ exhausted: [['memory', 1]] }] },
    ]);
  });
});

test.each([
  [99, 1],
  [100, 2],
])('of %d copies, at most %d share a node while there are others', (count, most) => {
  const c = new Cluster(...Array.from({ length: 100 }, (_, at) => `n${at}`));
  c.run(service({ count }));
  expect(new Set(c.nodesOf()).size).toBe(count / most);
});
