import { expect, test } from '@jest/globals';
import { needsReplacement, sameSpec } from './index.js';
import { specWith, withService } from './testing/jobs.js';

const task = (Name) => ({ Name, Driver: 'raw_exec', Config: { command: '/bin/true' } });
const ports = (...labels) => ({ group: { Networks: [{ DynamicPorts: labels.map((Label) => ({ Label })) }] } });

test('specs are the same whatever the order of their keys', () => {
  const withMeta = (Meta) => specWith({ job: { Meta } });
  expect(sameSpec(withMeta({ a: '1', b: '2' }), withMeta({ b: '2', a: '1' }))).toBe(true);
  expect(sameSpec(withMeta({ a: '1' }), withMeta({ a: '1', b: '2' }))).toBe(false);
  expect(sameSpec(withMeta({ a: '1' }), withMeta({ a: '2' }))).toBe(false);
});

test.each([
  { task: { Env: { A: '1' } } },
  { job: { Meta: { a: '1' } } },
  { group: { Meta: { a: '1' } } },
  { task: { Meta: { a: '1' } } },
  { task: { Resources: { MemoryMB: 64 } } },
  { task: { Driver: 'exec' } },
  { task: { Config: { command: '/bin/true', args: ['a'] } } },
  { task: { LogConfig: { Disabled: true } } },
  { group: { EphemeralDisk: { SizeMB: 400 } } },
  { group: { Tasks: [task('t'), task('u')] } },
  { group: { Name: 'renamed' } },
  ports('http'),
])('%j replaces the allocations', (overrides) => {
  expect(needsReplacement(specWith(), specWith(overrides), 'g')).toBe(true);
  expect(needsReplacement(specWith(overrides), specWith(), 'g')).toBe(true);
});

test.each([
  [{}, { group: { Meta: { drover_surge: '1' } } }],
  [{}, { job: { Priority: 70, Datacenters: ['a'], Update: { Canary: 1 } }, group: { Count: 3 } }],
  [{}, { task: { KillSignal: 'SIGTERM', KillTimeout: 1, LogConfig: { MaxFiles: 2 }, RestartPolicy: { Attempts: 1 } } }],
  [ports('http'), withService({ Tags: ['a'] }, {})],
  [ports('a', 'b'), ports('b', 'a')],
  [{ group: { Tasks: [task('a'), task('b')] } }, { group: { Tasks: [task('b'), task('a')] } }],
])('%j becomes %j in place', (from, to) => {
  expect(needsReplacement(specWith(from), specWith(to), 'g')).toBe(false);
});

test('each group of a job has its own verdict, also when asked again', () => {
  const groups = (Meta) =>
    specWith({
      job: {
        TaskGroups: [
          { Name: 'a', Meta, Tasks: [task('t')] },
          { Name: 'b', Tasks: [task('t')] },
        ],
      },
    });
  const [from, to] = [groups({}), groups({ x: '1' })];
  expect(['a', 'b', 'a', 'b'].map((name) => needsReplacement(from, to, name))).toEqual([true, false, true, false]);
});
