import { expect, test } from '@jest/globals';
import { Cluster, service, where } from '../testing/index.js';

const onClass = (id, nodeClass) => service({ id, count: 1, group: { Constraints: [where('node.class', nodeClass)] } });

test("one job's verdict on a node holds neither for other constraints nor once the node has changed", () => {
  const c = new Cluster();
  c.join('a', { nodeClass: 'ssd' });
  c.run(onClass('first', 'gpu'));
  c.run(onClass('second', 'ssd'));
  expect([c.nodesOf('first'), c.nodesOf('second')]).toEqual([[], ['a']]);
  c.join('a', { nodeClass: 'gpu' });
  c.run(onClass('third', 'gpu'));
  expect([c.nodesOf('first'), c.nodesOf('third')]).toEqual([['a'], ['a']]);
});
