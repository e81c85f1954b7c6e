import { expect, test } from '@jest/globals';
import { declare } from '../testing/index.js';
import { parseFleet } from './spec.js';

test('the top-level fields are the pool "default", just as if it were listed', () => {
  const fields = { Replicas: 2, Provider: 'command', Resources: { CPU: 2000 } };
  expect(declare(fields).pools).toEqual(declare({ NodePools: [{ Name: 'default', ...fields }] }).pools);
});

test('a pool joins its own name in dc1, inherits nothing, and "default" has no members without Replicas', () => {
  const { pools } = declare({
    resources: { cpu: 9000 },
    Datacenter: 'dc9',
    NodePools: [{ name: 'blue', replicas: 3 }],
  });
  expect(pools).toMatchObject([
    { name: 'default', replicas: 0 },
    { name: 'blue', replicas: 3, joins: 'blue', datacenter: 'dc1', provider: 'process', resources: { cpuMhz: 1000 } },
  ]);
});

test.each([
  [[], 'expected object'],
  [{ NodePool: [] }, 'NodePool: is not a field here'],
  [{ Replicas: '3' }, 'Replicas: expected number'],
  [{ Replicas: -1 }, 'Replicas'],
  [{ Provider: '/bin/sh' }, 'Provider'],
  [{ Resources: { Memory: 1 } }, 'Resources.Memory'],
  [{ Reserved: { CPUPercent: 100 } }, 'Reserved.CPUPercent'],
  [{ JoinAddresses: ['file:///etc'] }, 'JoinAddresses[0]'],
  [{ MinAgentVersion: 'new' }, 'MinAgentVersion'],
  [{ NodePools: [{ Name: '../x', Replicas: 1 }] }, 'NodePools[0].Name'],
  [{ NodePools: [{ Name: 'a' }] }, 'needs Replicas'],
  [{ NodePools: [{ Name: 'all', Replicas: 1 }] }, 'cannot join "all"'],
  [{ Replicas: 1, NodePools: [{ Name: 'default', Replicas: 1 }] }, 'declared twice'],
  [{ Replicas: 5000, NodePools: [{ Name: 'a', Replicas: 1 }] }, '5000 members at most'],
])('%j is refused', (spec, text) => {
  expect(parseFleet(spec)).toEqual({ ok: false, errors: [expect.stringContaining(text)] });
});
