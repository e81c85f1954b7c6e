import { expect, test } from '@jest/globals';
import { accepted, errorsOf, jobWith, specWith, withService } from './testing/jobs.js';

test.each([
  ['multiregion', { job: { Multiregion: { Regions: [{ Name: 'us' }] } } }],
  ['csi volume', { group: { Volumes: { data: { Type: 'csi', Source: 'a', AccessMode: 'multi-node-reader-only' } } } }],
  ['(cni, none)', { group: { Networks: [{ Mode: 'cni/weave' }] } }],
  ['host_network', { group: { Networks: [{ DynamicPorts: [{ Label: 'a', HostNetwork: 'public' }] }] } }],
  ['vault', { task: { Vault: {} } }],
  ['identity with env or file', { task: { Identity: { env: true } } }],
  ['cores', { task: { Resources: { Cores: 2, CPU: 0 } } }],
  ['device', { task: { Resources: { Devices: [{}] } } }],
  ['cgroup_v2_override', { task: { Config: { command: 'a', cgroup_v2_override: 'a.slice' } } }],
  ['connect', withService({ Connect: { SidecarService: {} } })],
  ['grpc check', withService({}, { Type: 'grpc' })],
])('%s is refused by name, once, with a way out', (name, overrides) => {
  expect(errorsOf(jobWith(overrides))).toEqual([expect.stringContaining(`${name} is not supported; `)]);
});

test.each([
  ['action', { task: { Actions: [{}] } }, {}],
  ['all_at_once', { job: { AllAtOnce: true } }, {}],
  ['consul', { group: { Consul: { Namespace: 'team' } } }, {}],
  ['oom_score_adj', { task: { Config: { command: '/bin/true', oom_score_adj: 5 } } }, {}],
  [
    'scaling policy',
    { group: { Scaling: { Max: 2, Policy: { cooldown: '1m' } } } },
    { group: { Scaling: { Max: 2 } } },
  ],
  ['surge', { job: { Type: 'system', Update: { MaxSurge: 1 } } }, { job: { Type: 'system' } }],
  ['surge', { job: { Type: 'batch', Migrate: { MaxSurge: 1 } } }, { job: { Type: 'batch' } }],
])('%s is dropped with a warning', (name, overrides, without) => {
  const { spec, warnings } = accepted(jobWith(overrides));
  expect(warnings).toEqual([expect.stringContaining(`${name} is ignored`)]);
  expect(spec).toEqual(specWith(without));
});

test.each([
  ['"podman"', { task: { Driver: 'podman', Config: { image: 'redis' } } }],
  ['surge is ignored on a batch job', { job: { Type: 'batch' }, group: { Meta: { drover_surge: '1' } } }],
  ['memory_max is ignored; allow memory oversubscription', { task: { Resources: { MemoryMaxMB: 500 } } }],
  ['starts with an empty ephemeral_disk', { group: { Meta: { drover_surge: '1' }, EphemeralDisk: { Sticky: true } } }],
  [
    'with a migrating ephemeral_disk, a copy stops',
    { group: { Meta: { drover_surge: '1' }, EphemeralDisk: { Migrate: true } } },
  ],
  [
    'with the single-writer volume "v", a copy stops',
    { group: { Update: { MaxSurge: 1 }, Volumes: { v: { Source: 'v' } } } },
  ],
  ["put it in the group's meta", { job: { Meta: { drover_surge: '1' } } }],
  ['max_parallel (3) is above count (2)', { group: { Count: 2, Update: { MaxParallel: 3 } } }],
  [
    'no node has a value for "${node.name}"',
    { job: { Constraints: [{ LTarget: '${node.name}', Operand: 'is_set' }] } },
  ],
])('warns that %s', (message, overrides) => {
  expect(accepted(jobWith(overrides)).warnings).toEqual([expect.stringContaining(message)]);
});
