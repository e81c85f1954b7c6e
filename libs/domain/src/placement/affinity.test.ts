import { expect, test } from '@jest/globals';
import { Cluster, service, where } from '../testing/index.js';

const likes = (Weight: number) => ({ Affinities: [{ ...where('node.class', 'ssd'), Weight }] });
const spread = (Weight: number) => ({ Spreads: [{ Attribute: '${node.datacenter}', Weight }] });

test.each([
  ['go where they are wanted', likes(50), 100, ['ssd', 'ssd', 'ssd', 'ssd']],
  ['keep away at a negative weight', likes(-50), 100, ['a', 'a', 'b', 'b']],
  ['overflow when the preferred node is full', likes(50), 400, ['a', 'b', 'ssd', 'ssd']],
  ['follow a heavier spread first', { ...likes(50), ...spread(60) }, 100, ['b', 'b', 'ssd', 'ssd']],
  ['follow a heavier affinity first', { ...likes(70), ...spread(60) }, 100, ['ssd', 'ssd', 'ssd', 'ssd']],
])('copies %s, and a rebalance agrees', (_, group, memoryMiB, nodes) => {
  const c = new Cluster('a');
  c.join('b', { datacenter: 'dc2' });
  c.join('ssd', { nodeClass: 'ssd' });
  c.deploy(service({ count: 4, memoryMiB, group }));
  c.send({ type: 'StartRebalance', pool: 'default', stateful: false });
  c.converge();
  expect(c.nodesOf()).toEqual(nodes);
});

test('a change of affinity restarts nothing', () => {
  const c = new Cluster('a');
  c.deploy(service({ count: 2 }));
  const before = c.liveIds();
  c.deploy(service({ count: 2, group: likes(50) }));
  expect([c.liveIds(), c.versions()]).toEqual([before, [1, 1]]);
});
