import { expect, test } from '@jest/globals';
import { assignmentOf } from '../allocation/assignment.js';
import { Cluster, configureScheduler, drainNode, HOUR, service, spreadOver, stopAllocation } from '../testing/index.js';

const offering = (...names: string[]) => ({
  hostVolumes: names.map((name) => ({ name, path: `/srv/${name}`, readOnly: false })),
});
const using = (fields = {}) => ({ Volumes: { v: { Source: 'data', ...fields } } });

test('a copy goes only to a node that offers its volume as it needs it', () => {
  const c = new Cluster('bare');
  c.join('ro', { hostVolumes: [{ name: 'data', path: '/srv', readOnly: true }] });
  c.run(service({ group: using() }));
  expect(c.blocked()?.filtered).toEqual([
    ['missing compatible host volumes: data', 1],
    ['missing compatible host volumes: data is read-only', 1],
  ]);
  c.run(service({ group: using({ ReadOnly: true }) }));
  expect(c.nodesOf()).toEqual(['ro']);
});

test('per_alloc gives each index its own volume', () => {
  const c = new Cluster();
  c.join('a', offering('data[2]'));
  c.join('b', offering('data[1]'));
  c.run(service({ count: 3, group: using({ PerAlloc: true }) }));
  expect(c.live()).toMatchObject([
    { slot: 1, nodeId: 'b' },
    { slot: 2, nodeId: 'a' },
  ]);
  expect(c.blocked()?.filtered).toEqual([['missing compatible host volumes: data[0]', 2]]);
});

test('a single writer keeps its claim until it has exited, and is updated by stopping first even with surge', () => {
  const c = new Cluster();
  c.join('a', offering('data'));
  const group = using({ AccessMode: 'single-node-single-writer' });
  c.deploy(service({ group, surge: true }));
  c.run(service({ id: 'other', group: using() }));
  expect(c.blocked('other')?.filtered).toEqual([['host volume data already has its single writer', 1]]);
  c.run(service({ group, surge: true, release: 'two' }));
  expect(c.copy()).toMatchObject({ jobVersion: 1, waitsFor: [c.stopping()[0].id] });
  c.converge();
  expect([c.versions(), c.live('other')]).toEqual([[1], []]);
});

test('a sticky volume keeps its slot on its node, and says so when that is drained', () => {
  const c = new Cluster();
  for (const nodeId of ['a', 'b']) c.join(nodeId, offering('data'));
  c.deploy(service({ group: using({ Sticky: true }) }));
  c.send(drainNode(c.copy().nodeId));
  c.converge();
  expect(c.blocked()?.filtered).toEqual([['its sticky volume is on a node that takes no work', 1]]);
});

test('a sticky disk stays on its node, and its copy is told whose data to take', () => {
  const c = new Cluster('b');
  c.deploy(service({ group: { EphemeralDisk: { Sticky: true } } }));
  const first = c.copy();
  c.join('a', { cpuMhz: 100, memoryMiB: 100 });
  c.send(stopAllocation(first));
  c.exitStopped();
  c.send({ type: 'CollectGarbage' });
  expect(assignmentOf(c.state, c.copy())?.diskFrom).toEqual({ allocId: first.id, nodeId: 'b' });
  expect(c.copy().nodeId).toBe('b');
});

test.each([
  ['its replacement has started', (c: Cluster) => c.start(c.copy())],
  ['the deadline', (c: Cluster) => c.wait(2 * HOUR)],
])('a migrating disk holds its drain open until %s', (_, then) => {
  const c = new Cluster('a');
  c.deploy(service({ surge: true, group: { EphemeralDisk: { Migrate: true } } }));
  c.join('b');
  c.send(drainNode('a'));
  c.exitStopped();
  expect(assignmentOf(c.state, c.copy())?.diskFrom).toMatchObject({ nodeId: 'a' });
  expect(c.waits('a')).toEqual(['its disk has yet to reach its replacement']);
  then(c);
  expect(c.drainStatus('a')).toBe('complete');
});

test.each([
  [false, 0],
  [true, 1],
])('a rebalance with stateful %s moves %d sticky copies', (stateful, moves) => {
  const c = new Cluster('a');
  c.deploy(service({ count: 2, group: { EphemeralDisk: { Sticky: true }, ...spreadOver('node.datacenter') } }));
  c.join('b', { datacenter: 'dc2' });
  c.send({ type: 'StartRebalance', pool: 'default', stateful });
  c.converge();
  expect(c.nodesOf().filter((nodeId) => nodeId === 'b')).toHaveLength(moves);
});

test("a bridge needs a node that can make one, and memory_max its pool's leave", () => {
  const c = new Cluster('a');
  c.send(configureScheduler({ memoryOversubscription: true }));
  c.run(service({ group: { Networks: [{ Mode: 'bridge' }] } }));
  expect(c.blocked()?.filtered).toEqual([['missing network: bridge', 1]]);
  c.join('a', { bridge: true });
  expect(c.copy().oversubscribed).toBe(true);

  c.send({ type: 'ApplyPool', name: 'strict', description: '', meta: {}, memoryOversubscription: false });
  c.join('b', { pool: 'strict' });
  c.run(service({ id: 'other', job: { NodePool: 'strict' } }));
  expect(c.copy(0, 'other').oversubscribed).toBe(false);
});
