import { expect, test } from '@jest/globals';
import {
  cancelDrain,
  Cluster,
  drainNodes,
  HOUR,
  MINUTE,
  onNode,
  refused,
  service,
  setEligibility,
} from '../testing/index.js';

/** One copy on each of `a`, `b` and `c`, and an empty node `spare`. */
function fleet(): Cluster {
  const c = new Cluster('a', 'b', 'c');
  c.deploy(service({ count: 3 }));
  c.join('spare');
  return c;
}

function draining(c: Cluster): string[] {
  return c.state.nodesByCondition
    .get('draining')
    .map(({ id }) => id)
    .sort();
}

function cancel(operationId: string) {
  return { type: 'CancelDrainOperation', operationId, markEligible: true } as const;
}

test('all its nodes turn ineligible at once, so work moves only once, also across a restart', () => {
  const c = fleet();
  const watch = c.watch();
  const { createdId } = c.send(drainNodes(['a', 'b', 'c']));
  expect(['a', 'b', 'c'].map((nodeId) => c.node(nodeId).eligible)).toEqual([false, false, false]);
  expect(c.waits('c')).toEqual([expect.stringContaining('waiting for its node to start draining')]);
  c.changeLeader();
  c.converge();
  expect(c.nodesOf()).toEqual(['spare', 'spare', 'spare']);
  expect(c.allocations()).toHaveLength(6);
  expect(watch.fewestServing).toBe(2);
  expect(c.state.drainOperations.get(createdId!)?.status).toBe('complete');
});

test('MaxNodes drain at a time, under the one budget', () => {
  const c = fleet();
  c.send(drainNodes(['a', 'b', 'c'], 2));
  expect(draining(c)).toEqual(['a', 'b']);
  expect(c.stopping()).toHaveLength(1);
  c.exitStopped();
  expect(draining(c)).toEqual(['b', 'c']);
});

test('the node with the most important work goes first', () => {
  const c = fleet();
  c.deploy(service({ id: 'vital', constraints: [onNode('c')], job: { Priority: 90 } }));
  c.send(drainNodes(['a', 'b', 'c']));
  expect(draining(c)).toEqual(['c']);
});

test("a node's deadline counts from its own turn", () => {
  const c = fleet();
  c.send(drainNodes(['a', 'b']));
  c.wait(50 * MINUTE);
  c.exitStopped();
  expect(c.node('b').drain?.forceAtMs).toBe(c.nowMs + HOUR);
});

test('a cancel gives eligibility back to the unfinished nodes that had it', () => {
  const c = fleet();
  c.send(setEligibility('c', false));
  const { createdId } = c.send(drainNodes(['a', 'b', 'c']));
  c.exitStopped();
  c.send(cancel(createdId!));
  c.send(cancel(createdId!));
  c.converge();
  expect(['a', 'b', 'c'].map((nodeId) => c.node(nodeId).eligible)).toEqual([false, true, false]);
  expect(c.nodesOf()).toEqual(['b', 'c', 'spare']);
  expect(c.state.drainOperations.get(createdId!)?.status).toBe('canceled');
});

test('it goes on past a node that was cancelled or purged', () => {
  const c = fleet();
  const { createdId } = c.send(drainNodes(['a', 'b', 'c', 'a']));
  c.send(cancelDrain('b', false));
  c.send({ type: 'PurgeNode', nodeId: 'a' });
  c.converge();
  expect(c.nodesOf()).toEqual(['b', 'spare', 'spare']);
  expect(c.state.drainOperations.get(createdId!)?.status).toBe('complete');
});

test.each([
  ['no node', drainNodes([]), 'invalid', 'no node matches'],
  ['too many nodes', drainNodes([...Array(10_001).keys()].map(String)), 'invalid', '10000 nodes at most'],
  ['MaxNodes of zero', drainNodes(['c'], 0), 'invalid', 'MaxNodes'],
  ['an unknown node', drainNodes(['c', 'x']), 'not-found', 'node not found: x'],
  ['a node of another drain', drainNodes(['c', 'b']), 'conflict', '"b" is already part of drain'],
  ['making a waiting node eligible', setEligibility('b', true), 'invalid', 'waiting its turn'],
  ['cancelling an unknown drain', cancel('x'), 'not-found', 'drain not found'],
] as const)('%s is refused', (_, command, code, text) => {
  const c = fleet();
  c.send(drainNodes(['a', 'b']));
  expect(c.refusalOf(command)).toMatchObject(refused(code, text));
});

test('a drain that is complete cannot be cancelled', () => {
  const c = new Cluster('a');
  const { createdId } = c.send(drainNodes(['a']));
  expect(c.refusalOf(cancel(createdId!))).toMatchObject(refused('conflict', 'already complete'));
});
