import { expect, test } from '@jest/globals';
import { Cluster, service } from '../testing/index.js';
import { groupsOf } from './group.js';
import { slotsOf } from './slots.js';

const groupOf = (c) => groupsOf(c.state, c.job())[0];
const steadyVersions = (c) => slotsOf(groupOf(c)).map(({ steadyAt }) => steadyAt);

function sortedAfresh(group) {
  slotsOf({ ...group, deploymentId: 'forgets what was kept' });
  return slotsOf(group);
}

test('slots that are remade one by one are those that a full sort gives', () => {
  const c = new Cluster('a', 'b', 'c');
  const steps = [
    () => c.deploy(service({ count: 6 })),
    () => c.falter(c.copy(1)),
    () => c.fail(c.copy(4)),
    () => c.converge(),
    () => c.run(service({ count: 6, memoryMiB: 77 })),
    () => c.exitStopped(),
    () => c.converge(),
  ];
  for (const step of steps) {
    step();
    expect(slotsOf(groupOf(c))).toEqual(sortedAfresh(groupOf(c)));
  }
});

test('a slot is steady only while its one copy is available', () => {
  const c = new Cluster('a');
  c.run(service({ count: 3 }));
  c.start(...c.live());
  expect(steadyVersions(c)).toEqual([null, null, null]);
  c.healthy(...c.live());
  expect(steadyVersions(c)).toEqual([0, 0, 0]);
  c.falter(c.copy(0));
  c.fail(c.copy(2));
  expect(steadyVersions(c)).toEqual([null, 0, null]);
});
