import { expect, test } from '@jest/globals';
import { groupOf, groupPorts, groupResources, nsToMs, surgeOf } from './index.js';
import { specWith } from './testing/jobs.js';

const groupWith = (group, job) => groupOf(specWith({ group, job }), 'g');

test("a group's resources are the sum of its tasks, and its disk", () => {
  const Tasks = ['a', 'b'].map((Name) => ({
    Name,
    Driver: 'exec',
    Config: { command: 'a' },
    Resources: { CPU: 20, MemoryMB: 32 },
  }));
  expect(groupResources(groupWith({ Tasks }))).toEqual({ cpuMhz: 40, memoryMiB: 64, diskMiB: 300 });
});

test('static ports come first, and `to = -1` maps nothing', () => {
  const Networks = [{ DynamicPorts: [{ Label: 'a', To: 80 }], ReservedPorts: [{ Label: 'b', Value: 22, To: -1 }] }];
  expect(groupPorts(groupWith({ Networks }))).toEqual([
    { label: 'b', staticPort: 22, to: null },
    { label: 'a', staticPort: null, to: 80 },
  ]);
});

test('the surge meta fills the fields that are 0, is not stored in them, and counts only for a service', () => {
  const Meta = { drover_surge: '2' };
  const group = groupWith({ Meta, Update: { MaxSurge: 1 } });
  expect(surgeOf(group)).toEqual({ migrate: 2, update: 1 });
  expect(group.Migrate.MaxSurge).toBe(0);
  expect(surgeOf(groupWith({}))).toEqual({ migrate: 0, update: 0 });
  expect(surgeOf(groupWith({ Meta }, { Type: 'system' }))).toEqual({ migrate: 0, update: 0 });
});

test('a duration above zero is at least a millisecond', () => {
  expect([0, 1, 1e6, 5e9].map(nsToMs)).toEqual([0, 1, 1, 5000]);
});
