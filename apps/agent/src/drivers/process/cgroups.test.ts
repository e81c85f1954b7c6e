import { expect, test } from '@jest/globals';
import { claimCgroups, limitFiles, ownCgroups } from './cgroups.js';

const UNIFIED = '30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n';

test.each(['/system.slice/drover.service', '/system.slice/drover.service/drover-agent'])(
  'version 2, from %s',
  (path) => {
    const own = '/sys/fs/cgroup/system.slice/drover.service';
    expect(ownCgroups(`0::${path}\n`, UNIFIED)).toEqual({ version: 2, memory: own, cpu: own });
  },
);

test('a given parent stands in for its own, and must exist', () => {
  const parents = ownCgroups('0::/system.slice/agent.service\n', UNIFIED, '/system.slice/tasks.service');
  expect(parents.memory).toBe('/sys/fs/cgroup/system.slice/tasks.service');
  expect(() => claimCgroups('/drover-test-no-such-group')).toThrow(/no cgroup/);
});

test('version 1, with joined controllers, in a container that sees only its own part', () => {
  const mounts = ['memory', 'cpuset', 'cpu,cpuacct'].map(
    (name) => `1 2 0:3 /c /cg/${name} rw - cgroup cgroup rw,${name}\n`,
  );
  const parents = ownCgroups('4:memory:/c/a\n3:cpuset:/c\n2:cpu,cpuacct:/c\n0::/\n', UNIFIED + mounts.join(''));
  expect(parents).toEqual({ version: 1, memory: '/cg/memory/a', cpu: '/cg/cpu,cpuacct' });
});

test("limits in version 2's words", () => {
  expect(
    Object.fromEntries(limitFiles(2, { memoryBytes: 200, reservedBytes: 100, cpuMhz: 500, maxCores: 0.25 })),
  ).toEqual({
    'memory.max': 200,
    'memory.low': 100,
    'memory.swap.max?': 0,
    'cpu.weight': 20,
    'cpu.max': '25000 100000',
  });
});
