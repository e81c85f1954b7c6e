import { expect, test } from '@jest/globals';
import type { JobOptions } from '../testing/jobs.js';
import { Cluster, drainNode, refused, service, setEligibility, spreadOver, where } from '../testing/index.js';
import type { Rebalance } from './model.js';
import { previewRebalance, rebalanceProgress } from './preview.js';

const SPREAD = { group: spreadOver('node.datacenter') };
const CANCEL = { type: 'CancelRebalance', pool: 'default' } as const;

function rebalance(c: Cluster): Rebalance {
  return c.state.rebalances.get(c.send({ type: 'StartRebalance', pool: 'default', stateful: false }).createdId!)!;
}

/** Every copy is on `a`, since `b` and its datacenter came later. */
function lopsided(options: JobOptions): Cluster {
  const c = new Cluster('a');
  c.deploy(service(options));
  c.join('b', { datacenter: 'dc2' });
  return c;
}

test.each([
  [1, 0],
  [4, 2],
  [5, 2],
])('of %d copies, %d move to restore the spread, and a second run moves none', (count, moves) => {
  const c = lopsided({ count, ...SPREAD });
  const first = rebalance(c);
  expect(first.moves).toHaveLength(moves);
  c.converge();
  expect(c.nodesOf().filter((nodeId) => nodeId === 'b')).toHaveLength(moves);
  expect(c.state.rebalances.get(first.id)?.status).toBe('complete');
  expect(rebalance(c)).toMatchObject({ status: 'complete', moves: [] });
});

test('a job that breaks no constraint and has no spread stays where it is', () => {
  expect(rebalance(lopsided({ count: 4 })).moves).toEqual([]);
});

test.each([
  ['meets a constraint', { meta: {} }, '${meta.disk} = ssd'],
  ['is in its pool', { pool: 'other' }, "job's pool"],
])('a copy leaves a node that no longer %s', (_, change, reason) => {
  const c = new Cluster();
  for (const nodeId of ['a', 'b']) c.join(nodeId, { meta: { disk: 'ssd' } });
  c.deploy(service({ count: 2, constraints: [where('meta.disk', 'ssd')] }));
  c.join('a', change);
  expect(rebalance(c).moves).toMatchObject([
    { nodeId: 'a', targetNodeId: 'b', reason: expect.stringContaining(reason) },
  ]);
  c.converge();
  expect(c.nodesOf()).toEqual(['b', 'b']);
});

test('of two copies that have come to share a distinct property, one moves', () => {
  const c = new Cluster();
  for (const nodeId of ['a', 'b']) c.join(nodeId, { meta: { rack: nodeId } });
  c.deploy(service({ count: 2, constraints: [{ Operand: 'distinct_property', LTarget: '${meta.rack}' }] }));
  c.join('b', { meta: { rack: 'a' } });
  for (const nodeId of ['c', 'd']) c.join(nodeId, { meta: { rack: nodeId } });
  expect(rebalance(c).moves).toHaveLength(1);
});

test.each([
  [false, 5],
  [true, 6],
])('it shares the budget with a drain (surge: %s)', (surge, fewestServing) => {
  const c = lopsided({ count: 6, surge, ...SPREAD });
  const watch = c.watch();
  const started = rebalance(c);
  expect(rebalance(c).id).toBe(started.id);
  expect(rebalanceProgress(c.state, started, c.nowMs).at(-1)?.reason).toContain('waiting its turn');
  c.join('c');
  c.send(drainNode('a'));
  c.converge();
  expect(watch.fewestServing).toBe(fewestServing);
  expect(c.nodesOf().join('')).toBe('bbbccc');
  expect(c.state.rebalances.get(started.id)?.status).toBe('complete');
});

test('it stops no more copies once their target has gone', () => {
  const c = lopsided({ count: 6, ...SPREAD });
  const { id } = rebalance(c);
  c.send(setEligibility('b', false));
  c.converge();
  expect(c.allocations()).toHaveLength(7);
  expect(c.state.rebalances.get(id)?.status).toBe('complete');
});

test('a cancel keeps the copies that have not been stopped', () => {
  const c = lopsided({ count: 4, surge: true, ...SPREAD });
  const before = c.liveIds();
  rebalance(c);
  c.send(CANCEL);
  c.converge();
  expect(c.liveIds()).toEqual(before);
});

test('the preview changes nothing, and names the moves that are then made', () => {
  const c = lopsided({ count: 4, ...SPREAD });
  const preview = previewRebalance(c.state, 'default', c.inputs);
  expect([c.state.rebalances.size, c.allocations().length]).toEqual([0, 4]);
  rebalance(c);
  c.converge();
  const moved = c.live().filter(({ previousId }) => previousId !== null);
  if (!preview.ok) throw new Error(preview.message);
  expect(preview.safe).toBe(true);
  expect(new Map(preview.moves.map((move) => [move.allocId, move.targetNodeId]))).toEqual(
    new Map(moved.map((alloc) => [alloc.previousId, alloc.nodeId])),
  );
  expect(moved).toHaveLength(2);
});

test('an unknown pool, and a cancel with nothing running, are refused', () => {
  const c = new Cluster();
  expect(c.refusalOf({ type: 'StartRebalance', pool: 'x', stateful: false })).toMatchObject(
    refused('not-found', 'node pool not found'),
  );
  expect(previewRebalance(c.state, 'x', c.inputs)).toMatchObject(refused('not-found', 'node pool not found'));
  expect(c.refusalOf(CANCEL)).toMatchObject(refused('not-found', 'no rebalance is running'));
});
