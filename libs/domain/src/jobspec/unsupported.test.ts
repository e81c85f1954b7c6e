import { expect, test } from '@jest/globals';
import { accepted, errorsOf, jobWith, specWith, withService } from './testing/jobs.js';

test.each([
  ['type "sysbatch"', { job: { Type: 'sysbatch' } }],
  ['periodic', { job: { Periodic: { Spec: '@daily' } } }],
  ['parameterized', { job: { ParameterizedJob: { Payload: '', MetaRequired: null } } }],
  ['multiregion', { job: { Multiregion: { Regions: [{ Name: 'us' }] } } }],
  ['volume', { group: { Volumes: { data: {} } } }],
  ['sticky', { group: { EphemeralDisk: { Sticky: true } } }],
  ['(bridge, cni, none)', { group: { Networks: [{ Mode: 'bridge' }] } }],
  ['host_network', { group: { Networks: [{ DynamicPorts: [{ Label: 'a', HostNetwork: 'public' }] }] } }],
  ['template', { task: { templates: [{}] } }],
  ['artifact', { task: { Artifacts: [{}] } }],
  ['lifecycle', { task: { Lifecycle: { Hook: 'prestart' } } }],
  ['leader', { task: { Leader: true } }],
  ['user', { task: { User: 'nobody' } }],
  ['vault', { task: { Vault: {} } }],
  ['identity with env or file', { task: { Identity: { env: true } } }],
  ['action', { task: { Actions: [{}] } }],
  ['cores', { task: { Resources: { Cores: 2, CPU: 0 } } }],
  ['device', { task: { Resources: { Devices: [{}] } } }],
  ['cgroup_v2_override', { task: { Config: { command: 'a', cgroup_v2_override: 'a.slice' } } }],
  ['connect', withService({ Connect: { SidecarService: {} } })],
  ['alloc or driver', withService({ AddressMode: 'driver' })],
  ['script check', withService({}, { Type: 'script' })],
  ['grpc check', withService({}, { Type: 'grpc' })],
])('%s is refused by name, once, with a way out', (name, overrides) => {
  expect(errorsOf(jobWith(overrides))).toEqual([expect.stringContaining(`${name} is not supported; `)]);
});

test.each([
  ['affinity', { job: { Affinities: [{}] } }, {}],
  ['all_at_once', { job: { AllAtOnce: true } }, {}],
  ['memory_max', { task: { Resources: { MemoryMaxMB: 500 } } }, {}],
  ['consul', { group: { Consul: { Namespace: 'team' } } }, {}],
  ['oom_score_adj', { task: { Config: { command: '/bin/true', oom_score_adj: 5 } } }, {}],
  [
    'scaling policy',
    { group: { Scaling: { Max: 2, Policy: { cooldown: '1m' } } } },
    { group: { Scaling: { Max: 2 } } },
  ],
  ['check_restart', withService({}, { CheckRestart: { Limit: 3 } }), withService({}, {})],
  ['surge', { job: { Type: 'system', Update: { MaxSurge: 1 } } }, { job: { Type: 'system' } }],
  ['surge', { job: { Type: 'batch', Migrate: { MaxSurge: 1 } } }, { job: { Type: 'batch' } }],
])('%s is dropped with a warning', (name, overrides, without) => {
  const { spec, warnings } = accepted(jobWith(overrides));
  expect(warnings).toEqual([expect.stringContaining(`${name} is ignored`)]);
  expect(spec).toEqual(specWith(without));
});

test.each([
  ['"docker" will wait unplaced', { task: { Driver: 'docker', Config: { image: 'redis' } } }],
  ['surge is ignored on a batch job', { job: { Type: 'batch' }, group: { Meta: { drover_surge: '1' } } }],
  ["put it in the group's meta", { job: { Meta: { drover_surge: '1' } } }],
  ['max_parallel (3) is above count (2)', { group: { Count: 2, Update: { MaxParallel: 3 } } }],
  [
    'no node has a value for "${node.name}"',
    { job: { Constraints: [{ LTarget: '${node.name}', Operand: 'is_set' }] } },
  ],
])('warns that %s', (message, overrides) => {
  expect(accepted(jobWith(overrides)).warnings).toEqual([expect.stringContaining(message)]);
});
