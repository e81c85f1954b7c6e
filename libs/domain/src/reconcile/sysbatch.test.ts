import { expect, test } from '@jest/globals';
import { Cluster, drainNode, evaluateJob, setEligibility, sysbatch } from '../testing/index.js';

test('it runs once on each node, and on a node that joins later', () => {
  const c = new Cluster('a', 'b');
  c.run(sysbatch());
  c.exit(...c.live('patch'));
  expect(c.job('patch').status).toBe('dead');
  c.send(setEligibility('a', false));
  c.send(setEligibility('a', true));
  c.join('c');
  expect(c.nodesOf('patch')).toEqual(['c']);
});

test('finished work is not done again after a collection, while one node is still full', () => {
  const c = new Cluster('a');
  c.join('full', { memoryMiB: 10 });
  c.run(sysbatch());
  c.exit(...c.live('patch'));
  c.send({ type: 'CollectGarbage' });
  c.send(evaluateJob({ jobId: 'patch' }));
  expect(c.live('patch')).toEqual([]);
  expect(c.blocked('patch')).toMatchObject({ unplaced: 1 });
  c.run(sysbatch({ release: 'two' }));
  expect(c.nodesOf('patch')).toEqual(['a']);
});

test('it holds a drain open until it finishes', () => {
  const c = new Cluster('a');
  c.deploy(sysbatch());
  c.send(drainNode('a'));
  expect(c.waits('a')).toEqual([expect.stringContaining('runs until it finishes')]);
  c.exit(...c.live('patch'));
  expect(c.drainStatus('a')).toBe('complete');
  expect(c.blocked('patch')).toBeUndefined();
});
