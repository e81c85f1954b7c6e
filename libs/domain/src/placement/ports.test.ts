import { expect, test } from '@jest/globals';
import { assignmentOf } from '../allocation/assignment.js';
import { Cluster, onNode, service, stopJob } from '../testing/index.js';

function portsOf(c: Cluster, jobId = 'web'): number[] {
  return c
    .live(jobId)
    .flatMap(({ ports }) => ports.map(({ value }) => value))
    .sort((a, b) => a - b);
}

/** Nodes `a` and `b` on one host, which has three dynamic ports. */
function sharedHost(): Cluster {
  const c = new Cluster();
  for (const nodeId of ['a', 'b']) c.join(nodeId, { hostId: 'host', dynamicPorts: { min: 20_000, max: 20_002 } });
  return c;
}

test('a static port is held once per node, also by nodes that share a host', () => {
  const c = sharedHost();
  c.run(service({ count: 3, port: 80 }));
  expect(c.nodesOf()).toEqual(['a', 'b']);
  expect(c.blocked()?.exhausted).toEqual([['network: reserved port collision http=80', 2]]);
});

test('dynamic ports never collide on a host, and block when they run out', () => {
  const c = sharedHost();
  c.run(service({ count: 4, port: 'dynamic' }));
  expect(portsOf(c)).toEqual([20_000, 20_001, 20_002]);
  expect(c.blocked()).toMatchObject({ unplaced: 1, exhausted: [[expect.stringContaining('dynamic port'), 2]] });
  c.join('c', { dynamicPorts: { min: 20_000, max: 20_000 } });
  expect(portsOf(c)).toEqual([20_000, 20_000, 20_001, 20_002]);
});

test('a dynamic port is never one that is held as static on the host', () => {
  const c = sharedHost();
  c.run(service({ id: 'fixed', port: 20_001, constraints: [onNode('a')] }));
  c.run(service({ count: 3, port: 'dynamic', constraints: [onNode('b')] }));
  expect(portsOf(c)).toEqual([20_000, 20_002]);
});

test('a static port is never one that was given out as dynamic on the host', () => {
  const c = sharedHost();
  c.run(service({ count: 3, port: 'dynamic', constraints: [onNode('a')] }));
  c.run(service({ id: 'fixed', port: 20_001 }));
  expect(c.live('fixed')).toEqual([]);
});

test('the port of a lost copy is not given to a neighbour, since the task may still run', () => {
  const c = sharedHost();
  c.deploy(service({ count: 2, port: 'dynamic' }));
  const lost = c.copyOn('a');
  c.fallSilent('a');
  expect(portsOf(c)).toHaveLength(2);
  expect(portsOf(c)).not.toContain(lost.ports[0]?.value);
});

test.each([false, true])(
  'a job that is stopped and submitted again waits for its static port (purged: %s)',
  (purge) => {
    const c = new Cluster('a');
    c.deploy(service({ port: 80 }));
    c.send(stopJob({ purge }));
    c.run(service({ port: 80 }));
    const assigned = () => c.live().flatMap((alloc) => assignmentOf(c.state, alloc) ?? []);
    expect(assigned()).toEqual([]);
    c.exitStopped();
    expect(assigned()).toMatchObject([{ ports: [{ value: 80 }] }]);
  },
);
