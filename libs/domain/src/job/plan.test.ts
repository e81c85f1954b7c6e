import { expect, test } from '@jest/globals';
import type { JobSpec } from '../jobspec/index.js';
import { captureState } from '../state/snapshot.js';
import { batch, Cluster, registerJob, service, system } from '../testing/index.js';
import { planJob, type JobPlan } from './plan.js';

function plan(c: Cluster, spec: JobSpec): JobPlan {
  const planned = planJob(c.state, spec, c.inputs);
  if (!planned.ok) throw new Error(planned.message);
  return planned;
}

/** Each group's counts, without the zeros. */
function changes(c: Cluster, spec: JobSpec): object[] {
  return plan(c, spec).groups.map((group) => Object.fromEntries(Object.entries(group).filter(([, n]) => n !== 0)));
}

test.each([
  ['no change', {}, { ignore: 3 }],
  ['a higher count', { count: 5 }, { place: 2, inPlaceUpdate: 3 }],
  ['a lower count', { count: 1 }, { stop: 2, inPlaceUpdate: 1 }],
  ['a new priority', { job: { Priority: 70 } }, { inPlaceUpdate: 3 }],
  ['a new command', { release: 'two' }, { destructiveUpdate: 1, ignore: 2 }],
  ['a new command, two at a time', { release: 'two', update: { MaxParallel: 2 } }, { destructiveUpdate: 2, ignore: 1 }],
  ['a new command, with surge', { release: 'two', surge: true }, { destructiveUpdate: 1, ignore: 2 }],
  ['a new command, with canaries', { release: 'two', update: { Canary: 2 } }, { canary: 2, ignore: 3 }],
  [
    'canaries and a higher count',
    { release: 'two', count: 4, update: { Canary: 1 } },
    { canary: 1, place: 1, ignore: 3 },
  ],
  ['a stop', { job: { Stop: true } }, { stop: 3 }],
])('the plan for %s', (_, change, counts) => {
  const c = new Cluster('a', 'b');
  c.deploy(service({ count: 3 }));
  expect(changes(c, service({ count: 3, ...change }))).toEqual([{ group: 'app', ...counts }]);
});

test('the plan for a renamed group stops one and places the other', () => {
  const c = new Cluster('a');
  c.deploy(service({ count: 2 }));
  expect(changes(c, service({ count: 2, name: 'new' }))).toEqual([
    { group: 'new', place: 2 },
    { group: 'app', stop: 2 },
  ]);
});

test('a plan counts the copies that do not fit, and says why', () => {
  const c = new Cluster('a');
  expect(plan(c, service({ count: 3, memoryMiB: 400 }))).toMatchObject({
    jobModifyIndex: 0,
    current: null,
    groups: [{ place: 3 }],
    failures: [{ unplaced: 1, exhausted: [['memory', 1]] }],
  });
});

test('an update that waits only for its own old copy to exit is no failure', () => {
  const c = new Cluster('a');
  c.deploy(service({ port: 80 }));
  expect(plan(c, service({ port: 80, release: 'two' }))).toMatchObject({
    groups: [{ destructiveUpdate: 1, place: 0 }],
    failures: [],
  });
});

test('a plan that will replace copies does not read as no change while the budget is spent', () => {
  const c = new Cluster('a');
  c.deploy(service({ count: 2, memoryMiB: 500 }));
  c.deploy(service({ count: 3, memoryMiB: 500 }));
  expect(plan(c, service({ count: 3, memoryMiB: 500, release: 'two' })).groups[0]?.destructiveUpdate).toBeGreaterThan(
    0,
  );
});

test('an update that fits nowhere is planned as a failure', () => {
  const c = new Cluster('a');
  c.deploy(service());
  expect(plan(c, service({ memoryMiB: 2000 }))).toMatchObject({
    groups: [{ destructiveUpdate: 1, place: 0, stop: 0 }],
    failures: [{ exhausted: [['memory', 1]] }],
  });
});

test('a system job is planned for every node', () => {
  expect(changes(new Cluster('a', 'b', 'c'), system())).toEqual([{ group: 'app', place: 3 }]);
});

test('a plan changes nothing, and gives the index to check against', () => {
  const c = new Cluster('a');
  const { jobModifyIndex } = c.run(service());
  const before = new Set(captureState(c.state));
  expect(plan(c, service({ release: 'two' }))).toMatchObject({ jobModifyIndex, current: service() });
  expect(new Set(captureState(c.state))).toEqual(before);
});

test('a plan refuses what a run refuses', () => {
  const c = new Cluster('a');
  c.run(service());
  expect(planJob(c.state, batch({ id: 'web' }), c.inputs)).toEqual(c.refusalOf(registerJob(batch({ id: 'web' }))));
});
