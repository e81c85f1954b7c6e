import { expect, test } from '@jest/globals';
import { Cluster, drainNode, service, stopJob } from '../testing/index.js';

/** The counts above zero, of an evaluation's one group. */
function changesOf(c: Cluster, evalId: string | undefined) {
  const [{ group: _, ...counts }] = c.state.evaluations.get(evalId!)!.changes as [{ group: string }];
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count !== 0));
}

test('an evaluation counts what it did, and what it left alone', () => {
  const c = new Cluster('a');
  const after = (answer: { evalId?: string }) => {
    c.converge();
    return changesOf(c, answer.evalId);
  };
  expect(after(c.run(service({ count: 3 })))).toEqual({ place: 3 });
  expect(after(c.run(service({ count: 2 })))).toEqual({ stop: 1, inPlaceUpdate: 2 });
  expect(after(c.run(service({ count: 2, release: 'two' })))).toEqual({ destructiveUpdate: 1, ignore: 1 });
  c.join('b');
  c.send(drainNode('a'));
  expect(changesOf(c, c.newest().evalId)).toEqual({ migrate: 1, ignore: 1 });
  c.converge();
  expect(after(c.send(stopJob()))).toEqual({ stop: 2 });
});

test('a pass that takes several commits counts them all', () => {
  const c = new Cluster();
  c.join('a', { cpuMhz: 1e9, memoryMiB: 1e9, diskMiB: 1e9 });
  const { evalId } = c.run(service({ count: 2000 }));
  expect(new Set(c.live().map(({ createIndex }) => createIndex)).size).toBeGreaterThan(1);
  expect(changesOf(c, evalId)).toEqual({ place: 2000 });
});
