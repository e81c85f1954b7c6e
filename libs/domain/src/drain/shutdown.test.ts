import { expect, test } from '@jest/globals';
import { cancelDrain, Cluster, drainNode, HOUR, service, setEligibility } from '../testing/index.js';

const shutDown = {
  type: 'DrainForShutdown',
  nodeId: 'a',
  spec: { deadlineMs: HOUR, ignoreSystemJobs: false },
} as const;
const start = { type: 'ReturnFromShutdown', nodeId: 'a' } as const;

function busy(): Cluster {
  const c = new Cluster('a');
  c.deploy(service({ count: 2 }));
  c.join('b');
  return c;
}

test('a node that drained itself is eligible again at its start, also if it asked twice', () => {
  const c = new Cluster('a');
  c.send(shutDown);
  c.send(shutDown);
  expect(c.node('a')).toMatchObject({ eligible: false, lastDrain: { status: 'complete' } });
  c.send(start);
  expect(c.node('a').eligible).toBe(true);
});

test('a start cancels what is left of its own drain', () => {
  const c = busy();
  c.send(shutDown);
  c.send(start);
  expect(c.node('a')).toMatchObject({ eligible: true, drain: null, lastDrain: { status: 'canceled' } });
});

test.each([
  ['made it ineligible before', [setEligibility('a', false), shutDown]],
  ['made it ineligible meanwhile', [shutDown, setEligibility('a', false)]],
  ['made it ineligible after an earlier return', [shutDown, start, setEligibility('a', false)]],
  ['drained it before', [drainNode('a'), shutDown]],
  ['drained it meanwhile', [shutDown, drainNode('a')]],
])('it stays ineligible if an operator %s', (_, commands) => {
  const c = new Cluster('a');
  for (const command of [...commands, start]) c.send(command);
  expect(c.node('a').eligible).toBe(false);
});

test("an operator's running drain keeps its terms, and is not cancelled by a start", () => {
  const c = busy();
  c.send(drainNode('a'));
  const { drain } = c.node('a');
  c.send({ ...shutDown, spec: { deadlineMs: 1000, ignoreSystemJobs: true } });
  c.send(start);
  expect(c.node('a').drain).toEqual(drain);
});

test('an operator who cancels the drain and keeps the node ineligible has the last word', () => {
  const c = busy();
  c.send(shutDown);
  c.send({ ...cancelDrain('a'), markEligible: false });
  c.send(start);
  expect(c.node('a').eligible).toBe(false);
});
