import { expect, test } from '@jest/globals';
import { errorsOf, jobWith, SECOND, withService } from './testing/jobs.js';

const task = (Name) => ({ Name, Driver: 'raw_exec', Config: { command: 'a' } });
const constraint = (Operand, RTarget, LTarget = '${attr.a}') => ({
  job: { Constraints: [{ LTarget, Operand, RTarget }] },
});
const spread = (fields) => ({ group: { Spreads: [{ Attribute: '${node.datacenter}', ...fields }] } });
const ports = (network) => ({ group: { Networks: [network] } });
const config = (fields) => ({ task: { Config: { command: 'a', ...fields } } });
const twoGroups = (fields) => ({
  job: { TaskGroups: ['a', 'b'].map((Name) => ({ Name, Tasks: [task('t')], ...fields })) },
});
const template = (fields) => ({ task: { Templates: [{ EmbeddedTmpl: 'a', DestPath: 'local/a', ...fields }] } });
const periodic = (Periodic) => ({ job: { Type: 'batch', Periodic } });
const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

test.each([
  ['job ID is missing', { job: { ID: '' } }],
  ['may not contain a space', { job: { ID: 'a b' } }],
  ['job ID may not contain control characters', { job: { ID: 'a\u001b' } }],
  ['job name may not contain control characters or broken Unicode', { job: { Name: 'a\ud800' } }],
  ['job ID is longer than 128 bytes', { job: { ID: 'é'.repeat(65) } }],
  ['job ID "__proto__" is reserved', { job: { ID: '__proto__' } }],
  ['name "constructor" is reserved', { group: { Name: 'constructor' } }],
  ['Env.A: text may not contain a NUL', { task: { Env: { A: '\0' } } }],
  ['Meta.__proto__: this key is reserved', { job: { Meta: JSON.parse('{"__proto__":"x"}') } }],
  ['for region "us", but this is region "eu"', { job: { Region: 'us' } }],
  ["counts add up to 50002, and a job's limit is 50000", twoGroups({ Count: 25_001 })],
  ['canaries add up to 50002', twoGroups({ Update: { Canary: 25_001 } })],
  ['at least one group', { job: { TaskGroups: [] } }],
  ['priority must be from 1 to 100, not 101', { job: { Priority: 101 } }],
  ['type must be one of service, batch, system, sysbatch, not "cron"', { job: { Type: 'cron' } }],
  ['the name of a datacenter is missing', { job: { Datacenters: [''] } }],
  [
    'group name "g" is used more than once',
    { job: { TaskGroups: [1, 2].map(() => ({ Name: 'g', Tasks: [task('t')] })) } },
  ],
  ['a service job cannot be periodic', { job: { Periodic: { Spec: '@daily' } } }],
  ['a system job cannot be parameterized', { job: { Type: 'system', ParameterizedJob: {} } }],
  ['invalid cron "61 * * * *"', periodic({ Spec: '61 * * * *' })],
  ['it needs five fields', periodic({ Specs: ['2030-01-01T00:00:00'] })],
  ['give cron or crons, not both', periodic({ Spec: '@daily', Specs: ['@daily'] })],
  ['invalid time_zone "Mars/Olympus"', periodic({ Spec: '@daily', TimeZone: 'Mars/Olympus' })],
  [
    'meta key "a" is used more than once',
    { job: { Type: 'batch', ParameterizedJob: { MetaRequired: ['a'], MetaOptional: ['a'] } } },
  ],
  ['only a dispatch gives a job a payload', { job: { Payload: 'YQ==' } }],
  [
    'weight must not be 0',
    { job: { Affinities: [{ LTarget: '${node.class}', Operand: '=', RTarget: 'a', Weight: 0 }] } },
  ],
  [
    'a sysbatch job cannot have an affinity',
    { job: { Type: 'sysbatch' }, task: { Affinities: [{ LTarget: '${node.class}', Operand: 'is_set' }] } },
  ],
  ['destination "../../x" escapes', template({ DestPath: '../../x' })],
  ['escapes the allocation', template({ DestPath: '${NOMAD_ALLOC_DIR}/../../x' })],
  ['needs a change_signal', template({ ChangeMode: 'signal' })],
  ['perms must be octal', template({ Perms: '999' })],
  [
    'destination "a/../../.." escapes',
    { task: { Artifacts: [{ GetterSource: 'http://127.0.0.1/a', RelativeDest: 'a/../../..' }] } },
  ],
  [
    'only one task may be the leader',
    { group: { Tasks: ['a', 'b'].map((Name) => ({ ...task(Name), Leader: true })) } },
  ],
  ['the group has no volume "v"', { task: { Driver: 'exec', VolumeMounts: [{ Volume: 'v', Destination: '/v' }] } }],
  ['network hostname needs mode = "bridge"', ports({ Hostname: 'a' })],
  ['a script check needs a command', withService({}, { Type: 'script' })],
  ['task "other" is not in the group', withService({ TaskName: 'other' })],
  ['a batch job cannot have an update block', { job: { Type: 'batch', Update: { MaxParallel: 1 } } }],
  ['a batch job cannot have a migrate block', { job: { Type: 'batch' }, group: { Migrate: { MaxParallel: 1 } } }],
  ['a system job cannot have a reschedule block', { job: { Type: 'system', Reschedule: { Attempts: 1 } } }],
  ['a system job cannot have a spread block', { job: { Type: 'system' }, ...spread({}) }],
  ['count cannot be 2', { job: { Type: 'system' }, group: { Count: 2 } }],
  ['a percentage on a system job', { job: { Type: 'system', Update: { Canary: 101 } } }],
  ['count must be from 0 to 50000, not -1', { group: { Count: -1 } }],
  ['count must be from 0 to 50000, not 50001', { group: { Count: 50_001 } }],
  ['by the scaling block, must be from 1 to 2, not 3', { group: { Count: 3, Scaling: { Min: 1, Max: 2 } } }],
  ['scaling needs a max', { group: { Scaling: {} } }],
  ['drover_surge must be a whole number', { group: { Meta: { drover_surge: '1.5' } } }],
  ['at least one task', { group: { Tasks: [] } }],
  ['task name "a" is used more than once', { group: { Tasks: [task('a'), task('A')] } }],
  ['may not contain a slash', { task: { Name: '../x' } }],
  ['name ".." is reserved', { task: { Name: '..' } }],
  ['reserved for the shared directory', { task: { Name: 'Alloc' } }],
  [
    'port label "a" is used more than once',
    ports({ ReservedPorts: [{ Label: 'a', Value: 1 }], DynamicPorts: [{ Label: 'a' }] }),
  ],
  [
    'static port "80" is used more than once',
    ports({ ReservedPorts: ['a', 'b'].map((Label) => ({ Label, Value: 80 })) }),
  ],
  ['static must be from 1 to 65535', ports({ ReservedPorts: [{ Label: 'a', Value: 65_536 }] })],
  [
    '200 attempts with a delay of 15s do not fit in the interval of 30m',
    { group: { RestartPolicy: { Attempts: 200 } } },
  ],
  ['mode "delay" needs attempts', { task: { RestartPolicy: { Attempts: 0, Mode: 'delay' } } }],
  ['reschedule: delay must be at least 5s, not 1s', { group: { ReschedulePolicy: { Delay: SECOND } } }],
  ['max_delay must be at least 30s', { group: { ReschedulePolicy: { MaxDelay: SECOND } } }],
  ['set unlimited = false', { group: { ReschedulePolicy: { Attempts: 2, Interval: 600 * SECOND } } }],
  ['cannot both be set', { group: { Disconnect: { LostAfter: 1, StopOnClientAfter: 1 } } }],
  [
    'min_healthy_time (5m) must be less than healthy_deadline (5m)',
    { job: { Migrate: { MinHealthyTime: 300 * SECOND } } },
  ],
  [
    'healthy_deadline (1h30m) must be less than progress_deadline (10m)',
    { job: { Update: { HealthyDeadline: 5400 * SECOND } } },
  ],
  ['auto_promote needs a canary', { job: { Update: { AutoPromote: true } } }],
  ['ShutdownDelay: expected a duration from 0 to 100 years', { task: { ShutdownDelay: -1 } }],
  ['driver is missing', { task: { Driver: '' } }],
  ['memory must be from 10', { task: { Resources: { MemoryMB: 9 } } }],
  ['memory_max (100) must not be less than memory (300)', { task: { Resources: { MemoryMaxMB: 100 } } }],
  ['do not fit in the ephemeral_disk of 300 MB', { task: { LogConfig: { MaxFiles: 31 } } }],
  ['kill_signal "STOPIT" is not a signal', { task: { KillSignal: 'STOPIT' } }],
  ['env name "A=B"', { task: { Env: { 'A=B': '' } } }],
  ['raw_exec needs a command', { task: { Config: {} } }],
  ['raw_exec has no setting "image"', config({ image: 'redis' })],
  ['args must be a list of strings', config({ args: '-v' })],
  ['work_dir must be an absolute path', config({ work_dir: 'here' })],
  ['must be a DNS label', withService({ Name: 'my_api' })],
  ['service "api": port "nope" is not in', withService({ PortLabel: 'nope' }, {})],
  ['check: port "nope" is not in', withService({}, { PortLabel: 'nope' })],
  ['port is missing, here and on the service', withService({ PortLabel: '' }, {})],
  ['an http check needs a path', withService({}, { Path: '' })],
  ['with no host', withService({}, { Path: 'http://example.test/' })],
  ['header "A" is not a valid', withService({}, { Header: { A: ['a\r\nB: b'] } })],
  ['interval must be at least 0.1s', withService({}, { Interval: 0 })],
  ['the same provider', { ...withService({}), task: { Services: [{ Provider: 'nomad' }] } }],
  ['operator must be one of', constraint('~', 'x')],
  ['attribute is missing', constraint('=', 'x', '')],
  ['the regular expression cannot be used', constraint('regexp', '(')],
  ['it repeats too much', constraint('regexp', '.{1000}'.repeat(6))],
  ['must be a version range', constraint('version', 'new')],
  ['must be a semver range', constraint('semver', '~> 1.2')],
  ['whole number of at least 1', constraint('distinct_property', '0')],
  ['at most 4096 characters', constraint('=', 'x'.repeat(4097))],
  ['move it to the group or the job', { task: { Constraints: [{ Operand: 'distinct_hosts' }] } }],
  ['add up to 120 percent', spread({ SpreadTarget: ['a', 'b'].map((Value) => ({ Value, Percent: 60 })) })],
  [
    'Tasks: expected at most 64 items',
    { group: { Tasks: Array.from({ length: 65 }, (_, index) => task(`t${index}`)) } },
  ],
  ['nested more than 32 levels deep', config({ deep: nested(40) })],
  ['at most 512 characters', { job: { Meta: { ['k'.repeat(513)]: '' } } }],
  ['more than 50000 fields', { job: { Datacenters: Array.from({ length: 500_000 }, () => 1) } }],
  ['the limit is 524288', { job: { Meta: { a: 'x'.repeat(600_000) } } }],
])('refuses with: %s', (message, overrides) => {
  expect(errorsOf(jobWith(overrides))).toEqual([expect.stringContaining(message)]);
});

test('all errors come at once, each with its place', () => {
  expect(errorsOf(jobWith({ job: { Priority: -1 }, group: { Count: -1 }, task: { Driver: '' } }))).toEqual([
    'priority must be from 1 to 100, not -1',
    'group "g": count must be from 0 to 50000, not -1',
    'group "g", task "t": driver is missing',
  ]);
});

test('errors past the first hundred are counted', () => {
  const errors = errorsOf(jobWith(withService({ Tags: Array.from({ length: 49_000 }, () => 1) })));
  expect(errors).toHaveLength(101);
  expect(errors.at(-1)).toBe('and 48900 more');
});
