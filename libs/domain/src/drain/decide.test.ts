import { expect, test } from '@jest/globals';
import {
  cancelDrain,
  Cluster,
  drainNode,
  HOUR,
  MINUTE,
  NO_DEADLINE,
  refused,
  service,
  setEligibility,
} from '../testing/index.js';

function halfDrained(): Cluster {
  const c = new Cluster('a');
  c.deploy(service({ count: 2 }));
  c.join('b');
  c.send(drainNode('a'));
  return c;
}

test('an empty node drains at once, and stays ineligible', () => {
  const c = new Cluster('a');
  c.send({ ...drainNode('a'), meta: { message: 'new kernel' } });
  expect(c.node('a')).toMatchObject({
    drain: null,
    eligible: false,
    lastDrain: { status: 'complete', meta: { message: 'new kernel' } },
  });
  expect(c.node('a').notices.map(({ message }) => message)).toEqual([
    'Node registered',
    'Node drain strategy set',
    'Node drain complete',
  ]);
});

test('draining a node again moves the deadline and keeps the drain', () => {
  const c = halfDrained();
  const { id, startedAtMs } = c.node('a').drain!;
  c.wait(10 * MINUTE);
  c.send(drainNode('a', { deadlineMs: 5 * MINUTE }));
  expect(c.node('a').drain).toMatchObject({ id, startedAtMs, forceAtMs: startedAtMs + 15 * MINUTE });
  c.send(drainNode('a', NO_DEADLINE));
  c.wait(100 * HOUR);
  expect(c.nodesOf()).toEqual(['a', 'b']);
});

test.each([true, false])('a cancel leaves the rest where it is (eligible again: %s)', (eligible) => {
  const c = halfDrained();
  c.send(cancelDrain('a', eligible));
  c.converge();
  c.wait(2 * HOUR);
  expect(c.node('a')).toMatchObject({ drain: null, eligible, lastDrain: { status: 'canceled' } });
  expect(c.nodesOf()).toEqual(['a', 'b']);
});

test('a cancel after the end makes the node eligible, and the drain stays complete', () => {
  const c = new Cluster('a');
  c.send(drainNode('a'));
  c.send(cancelDrain('a'));
  expect(c.node('a')).toMatchObject({ eligible: true, lastDrain: { status: 'complete' } });
});

test('a drain outlasts a restart of the agent', () => {
  const c = halfDrained();
  c.join('a', { agentVersion: '1.0.1' });
  expect(c.node('a').eligible).toBe(false);
  c.converge();
  expect(c.drainStatus('a')).toBe('complete');
});

test.each([
  ['draining an unknown node', drainNode('x'), 'not-found', 'node not found'],
  ['cancelling on an unknown node', cancelDrain('x'), 'not-found', 'node not found'],
  ['making a draining node eligible', setEligibility('a', true), 'invalid', 'while it is draining'],
] as const)('%s is refused', (_, command, code, text) => {
  expect(halfDrained().refusalOf(command)).toMatchObject(refused(code, text));
});
