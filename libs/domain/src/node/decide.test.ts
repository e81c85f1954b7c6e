import { expect, test } from '@jest/globals';
import { Cluster, refused, registerNode, service, setEligibility, stopAllocation } from '../testing/index.js';

test('a node that registers again unchanged leaves no event', () => {
  const c = new Cluster('a');
  const before = c.node('a');
  c.join('a');
  expect(c.node('a')).toBe(before);
  expect(before).toMatchObject({ status: 'ready', eligible: true });
});

test('a machine that returns under its old name with a new id is a new node', () => {
  const c = new Cluster('a');
  c.deploy(service());
  c.join('wiped', { name: 'a', hostId: 'a' });
  c.fallSilent('a');
  expect([c.node('a').status, c.nodesOf()]).toEqual(['down', ['wiped']]);
});

test('a node that restarts into another pool can still report on its allocations and stop them', () => {
  const c = new Cluster('a', 'b');
  c.deploy(service());
  c.join('a', { pool: 'other' });
  c.send(stopAllocation(c.copyOn('a')));
  c.converge();
  expect(c.allocations()).toMatchObject([{ status: 'complete' }, { nodeId: 'b', status: 'running' }]);
});

test('allocations follow their node to a new address', () => {
  const c = new Cluster('a');
  c.deploy(service());
  c.join('a', { address: '127.0.0.2' });
  expect(c.copy().address).toBe('127.0.0.2');
});

test('purging a node loses its allocations and replaces them', () => {
  const c = new Cluster('a', 'b');
  c.deploy(service());
  expect(c.send({ type: 'PurgeNode', nodeId: 'a' }).evalIds).toHaveLength(1);
  expect(c.allocations()).toMatchObject([{ status: 'lost' }, { nodeId: 'b' }]);
});

test('a node keeps its last ten notices', () => {
  const c = new Cluster('a');
  for (let turn = 1; turn <= 11; turn++) c.send(setEligibility('a', turn % 2 === 0));
  expect(c.node('a').notices).toHaveLength(10);
  expect(c.node('a').notices.at(-1)?.message).toBe('Node marked as ineligible for scheduling');
});

test.each([
  [
    "a live node's id without its secret",
    { ...registerNode('a'), secretHash: 'another' },
    'forbidden',
    'secret does not match',
  ],
  ['joining the pool all', registerNode('b', { pool: 'all' }), 'invalid', 'holds every node'],
  ['a bad pool name', registerNode('b', { pool: 'a b' }), 'invalid', 'invalid node pool name'],
  ['an empty port range', registerNode('b', { dynamicPorts: { min: 2, max: 1 } }), 'invalid', 'dynamic ports'],
  ['eligibility of an unknown node', setEligibility('x', false), 'not-found', 'node not found'],
  ['evaluating an unknown node', { type: 'EvaluateNode', nodeId: 'x' }, 'not-found', 'node not found'],
  ['purging an unknown node', { type: 'PurgeNode', nodeId: 'x' }, 'not-found', 'node not found'],
] as const)('%s is refused', (_, command, code, text) => {
  expect(new Cluster('a').refusalOf(command)).toMatchObject(refused(code, text));
});
