import { expect, test } from '@jest/globals';
import { captureState } from '../state/snapshot.js';
import { batch, Cluster, drainNode, drainNodes, FORCE, HOUR, NO_DEADLINE, service, system } from '../testing/index.js';
import { previewDrain, type DrainPreview } from './preview.js';

type Request = Parameters<typeof previewDrain>[1];

/** Checks that the preview changes nothing, then really drains, and checks that every copy went where it said. */
function previewThenDrain(c: Cluster, request: Request): DrainPreview {
  const before = new Set(captureState(c.state));
  const preview = previewDrain(c.state, request, c.inputs);
  if (!preview.ok) throw new Error(preview.message);
  expect(new Set(captureState(c.state))).toEqual(before);

  const watches = preview.moves.map(({ jobId }) => c.watch(jobId));
  c.send(request);
  c.converge();
  c.wait(HOUR);
  c.converge();
  const happened = preview.moves.map(({ allocId }, at) => ({
    targetNodeId: c.state.allocations.get(c.state.allocations.get(allocId)!.nextId)?.nodeId ?? null,
    outage: watches[at]?.fewestServing === 0,
  }));
  expect(preview.moves).toMatchObject(happened);
  return preview;
}

function running(options: Parameters<typeof service>[0], ...later: string[]): Cluster {
  const c = new Cluster('a');
  c.deploy(service(options));
  for (const nodeId of later) c.join(nodeId);
  return c;
}

test('a group that keeps a copy up is safe', () => {
  const { safe, moves } = previewThenDrain(running({ count: 3 }, 'b', 'c'), drainNode('a'));
  expect(safe).toBe(true);
  expect(moves.map(({ targetNodeId }) => String(targetNodeId)).sort()).toEqual(['b', 'b', 'c']);
});

test('a single copy means an outage, and the reason names the way out', () => {
  expect(previewThenDrain(running({}, 'b'), drainNode('a'))).toMatchObject({
    safe: false,
    moves: [
      { jobId: 'web', group: 'app', targetNodeId: 'b', outage: true, reason: expect.stringContaining('drover_surge') },
    ],
  });
});

test('a single copy with surge is safe', () => {
  expect(previewThenDrain(running({ surge: true }, 'b'), drainNode('a'))).toMatchObject({
    safe: true,
    moves: [{ targetNodeId: 'b' }],
  });
});

test.each([
  ['force', { count: 2, surge: true }, FORCE],
  ['a max_parallel that covers the group', { count: 2, migrate: { MaxParallel: 2 } }, {}],
])('%s is an outage', (_, web, spec) => {
  expect(previewThenDrain(running(web, 'b'), drainNode('a', spec))).toMatchObject({
    safe: false,
    moves: [{ outage: true }, { outage: true }],
  });
});

test.each([
  ['with a deadline', {}, true],
  ['without a deadline', NO_DEADLINE, false],
])('a surge copy with nowhere to go is not safe, %s', (_, spec, outage) => {
  const c = running({ surge: true });
  c.join('b', { memoryMiB: 50 });
  expect(previewThenDrain(c, drainNode('a', spec))).toMatchObject({
    safe: false,
    moves: [{ targetNodeId: null, outage, reason: expect.stringContaining('memory exhausted') }],
  });
});

test('room is not promised twice', () => {
  const c = running({ surge: true, memoryMiB: 500 });
  c.deploy(service({ id: 'vital', surge: true, memoryMiB: 500, job: { Priority: 90 } }));
  c.join('b', { memoryMiB: 500 });
  const { moves } = previewThenDrain(c, drainNode('a'));
  expect(Object.fromEntries(moves.map((move) => [move.jobId, move.targetNodeId]))).toEqual({ vital: 'b', web: null });
});

test('a sick copy elsewhere makes the last healthy one an outage', () => {
  const c = new Cluster('a', 'b');
  c.deploy(service({ count: 2 }));
  c.falter(c.copyOn('b'));
  expect(previewThenDrain(c, drainNode('a'))).toMatchObject({ safe: false, moves: [{ outage: true }] });
});

test('a drain of several nodes sends nothing to a node whose turn is yet to come', () => {
  const c = new Cluster('a', 'b', 'c');
  c.deploy(service({ count: 4 }));
  c.deploy(service({ id: 'api', count: 2, surge: true, port: 'dynamic' }));
  c.join('d');
  const { safe, moves } = previewThenDrain(c, drainNodes(['a', 'b']));
  expect(safe).toBe(true);
  expect(new Set(moves.map(({ targetNodeId }) => targetNodeId))).toEqual(new Set(['c', 'd']));
});

test('batch and system allocations are listed as stops, not as moves', () => {
  const c = new Cluster('a');
  c.deploy(batch());
  c.deploy(system());
  const { safe, moves, stops } = previewThenDrain(c, drainNode('a'));
  expect([safe, moves, stops.map(({ jobId }) => jobId).sort()]).toEqual([true, [], ['logs', 'report']]);
});

test('a preview refuses what the drain refuses', () => {
  const c = new Cluster('a');
  for (const request of [drainNode('x'), drainNodes([])])
    expect(previewDrain(c.state, request, c.inputs)).toEqual(c.refusalOf(request));
});
