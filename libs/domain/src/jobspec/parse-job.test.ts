import { describe, expect, test } from '@jest/globals';
import { jobSpecSchema, parseJob } from './index.js';
import { accepted, errorsOf, jobWith, SECOND, specWith, withService } from './testing/jobs.js';
import { sentByCli } from './testing/sent-by-cli.js';
import { storedByNomad } from './testing/stored-by-nomad.js';

const groupWith = (overrides) => specWith(overrides).TaskGroups[0];

describe('defaults', () => {
  test('a minimal service gets every default', () => {
    const restart = { Attempts: 2, Interval: 1800 * SECOND, Delay: 15 * SECOND, Mode: 'fail' };
    const pacing = {
      MaxParallel: 1,
      MaxSurge: 0,
      HealthCheck: 'checks',
      MinHealthyTime: 10 * SECOND,
      HealthyDeadline: 300 * SECOND,
    };
    const { spec, warnings } = accepted(jobWith());
    expect(warnings).toEqual([]);
    expect(jobSpecSchema.parse(spec)).toStrictEqual(spec);
    expect(spec).toMatchObject({
      Name: 'web',
      Namespace: 'default',
      NodePool: 'default',
      Region: 'eu',
      Type: 'service',
      Priority: 50,
      Stop: false,
      Datacenters: ['*'],
    });
    expect(spec.TaskGroups[0]).toMatchObject({
      Count: 1,
      Constraints: [],
      EphemeralDisk: { SizeMB: 300 },
      RestartPolicy: restart,
      ReschedulePolicy: { Unlimited: true, Delay: 30 * SECOND, DelayFunction: 'exponential', MaxDelay: 3600 * SECOND },
      Update: { ...pacing, ProgressDeadline: 600 * SECOND, Stagger: 30 * SECOND, Canary: 0 },
      Migrate: pacing,
      Disconnect: null,
      Tasks: [
        {
          Resources: { CPU: 100, MemoryMB: 300 },
          KillTimeout: 5 * SECOND,
          RestartPolicy: restart,
          LogConfig: { MaxFiles: 10, MaxFileSizeMB: 10 },
        },
      ],
    });
  });

  test('batch and system jobs have only the policies of their type', () => {
    expect(groupWith({ job: { Type: 'batch' } })).toMatchObject({
      Update: null,
      Migrate: null,
      RestartPolicy: { Attempts: 3, Interval: 86_400 * SECOND },
      ReschedulePolicy: { Attempts: 1, Unlimited: false, Delay: 5 * SECOND, DelayFunction: 'constant' },
    });
    expect(groupWith({ job: { Type: 'system' } })).toMatchObject({
      Update: { MaxParallel: 1 },
      Migrate: null,
      ReschedulePolicy: null,
    });
  });

  test('zero takes the default for priority and kill_timeout, but not for count or max_parallel', () => {
    expect(
      specWith({ job: { Priority: 0 }, group: { Count: 0, Update: { MaxParallel: 0 } }, task: { KillTimeout: 0 } }),
    ).toMatchObject({
      Priority: 50,
      TaskGroups: [{ Count: 0, Update: { MaxParallel: 0 }, Tasks: [{ KillTimeout: 5 * SECOND }] }],
    });
  });

  test('outer blocks merge into inner ones field by field, and the inner wins', () => {
    const group = groupWith({
      job: {
        Update: { MaxParallel: 3, AutoRevert: true, Canary: 2 },
        Migrate: { MaxSurge: 2 },
        Reschedule: { Delay: 9 * SECOND },
      },
      group: { Update: { MaxParallel: null, AutoRevert: false }, RestartPolicy: { Attempts: 5, Delay: SECOND } },
      task: { RestartPolicy: { Attempts: 7 } },
    });
    expect(group).toMatchObject({
      Update: { MaxParallel: 3, AutoRevert: false, Canary: 2 },
      Migrate: { MaxSurge: 2, MaxParallel: 1 },
      ReschedulePolicy: { Delay: 9 * SECOND, Unlimited: true },
      Tasks: [{ RestartPolicy: { Attempts: 7, Delay: SECOND } }],
    });
  });

  test('count and scaling min default to each other', () => {
    expect(groupWith({ group: { Scaling: { Min: 2, Max: 4 } } }).Count).toBe(2);
    expect(groupWith({ group: { Count: 3, Scaling: { Max: 4 } } }).Scaling).toEqual({ Min: 3, Max: 4, Enabled: true });
  });

  test('a service is named after its owner, and the node fills in other references', () => {
    const group = groupWith({
      group: { Services: [{}] },
      task: { Services: [{}, { Name: '${TASK}-${JOB}-${NOMAD_ALLOC_INDEX}' }] },
    });
    const names = [...group.Services, ...group.Tasks[0].Services].map((service) => service.Name);
    expect(names).toEqual(['web-g', 'web-g-t', 't-web-${NOMAD_ALLOC_INDEX}']);
  });

  test("a check takes its service's port and on_update, and a name of its own", () => {
    const timing = { Interval: SECOND, Timeout: SECOND };
    const Checks = [
      { Type: 'http', Path: 'health', ...timing },
      { Type: 'TCP', PortLabel: '5432', ...timing },
    ];
    expect(groupWith(withService({ OnUpdate: 'ignore', Checks })).Services[0].Checks).toMatchObject([
      {
        Name: 'service: "api" check',
        PortLabel: 'http',
        Protocol: 'http',
        Method: 'GET',
        Path: '/health',
        OnUpdate: 'ignore',
      },
      { Name: 'service: "api" check 2', Type: 'tcp', PortLabel: '5432' },
    ]);
  });

  test('raw_exec arguments become text, and the kill signal upper case', () => {
    const [task] = groupWith({
      task: { Config: { command: 'a', args: ['-p', 80, true] }, KillSignal: 'sigterm' },
    }).Tasks;
    expect(task).toMatchObject({ Config: { args: ['-p', '80', 'true'] }, KillSignal: 'SIGTERM' });
  });

  test('distinct_hosts = false asks for nothing', () => {
    expect(
      groupWith({ group: { Constraints: [{ Operand: 'distinct_hosts', RTarget: 'false' }] } }).Constraints,
    ).toEqual([]);
  });

  test('a year is a valid duration, though it is past 2^53 ns', () => {
    const LostAfter = 8760 * 3600 * SECOND;
    expect(groupWith({ group: { Disconnect: { LostAfter } } }).Disconnect).toEqual({
      LostAfter,
      Replace: true,
      Reconcile: 'best_score',
      StopOnClientAfter: null,
    });
  });
});

describe('reading JSON', () => {
  test("fields match in any case, but users' own keys keep theirs", () => {
    const tasks = [
      { name: 't', DRIVER: 'raw_exec', config: { command: '/bin/true' }, env: { a: '1', A: '2', constructor: '3' } },
    ];
    const { spec } = accepted({ id: 'web', taskgroups: [{ name: 'g', count: null, tasks }], Unknown: 1, Version: 'x' });
    expect(spec).toEqual(specWith({ task: { Env: { a: '1', A: '2', constructor: '3' } } }));
  });

  test('every wrong type names its path', () => {
    expect(errorsOf(jobWith({ group: { Count: 1.5 }, task: { Env: { 'a-b': 1 }, Resources: { CPU: '5' } } }))).toEqual([
      'TaskGroups[0].Count: expected a whole number below 2^53',
      'TaskGroups[0].Tasks[0].Env["a-b"]: expected string, received number',
      'TaskGroups[0].Tasks[0].Resources.CPU: expected number, received string',
    ]);
  });

  test("the target's namespace wins, and global means the target's region", () => {
    const job = jobWith({ job: { Namespace: 'own', Region: 'global' } });
    expect(parseJob(job, { region: 'eu', namespace: 'given' })).toMatchObject({
      spec: { Namespace: 'given', Region: 'eu' },
    });
    expect(parseJob(job, { region: 'eu' })).toMatchObject({ spec: { Namespace: 'own' } });
  });
});

describe('jobs from Nomad', () => {
  test("the CLI's zero values cause no warning", () => {
    expect(accepted(sentByCli).warnings).toEqual([]);
  });

  test('an exported job equals the one that was submitted, less the constraint on Consul', () => {
    const { spec, warnings } = accepted(storedByNomad);
    expect(spec).toEqual(accepted(sentByCli).spec);
    expect(warnings).toEqual([expect.stringContaining('${attr.consul.version} is ignored')]);
  });

  test('the zeros of a stored job-level update mean "not set"', () => {
    const zeros = { ...storedByNomad.Update, MaxParallel: 0, Stagger: 0 };
    expect(groupWith({ job: { Type: 'batch', Update: zeros } }).Update).toBeNull();
    expect(groupWith({ job: { Update: storedByNomad.Update } }).Update).toEqual({
      ...groupWith().Update,
      MaxParallel: 2,
    });
  });

  test.each([
    [{ MaxClientDisconnect: SECOND }, { LostAfter: SECOND, Replace: true }, 'max_client_disconnect'],
    [{ StopAfterClientDisconnect: SECOND }, { StopOnClientAfter: SECOND }, 'stop_after_client_disconnect'],
    [{ PreventRescheduleOnLost: true }, { Replace: false }, 'prevent_reschedule_on_lost'],
    [{ MaxClientDisconnect: SECOND, Disconnect: { LostAfter: 5 } }, { LostAfter: 5 }, 'overrides it'],
  ])('%j becomes the disconnect block %j', (group, disconnect, warning) => {
    const { spec, warnings } = accepted(jobWith({ group }));
    expect(spec.TaskGroups[0].Disconnect).toMatchObject(disconnect);
    expect(warnings).toEqual([expect.stringContaining(warning)]);
  });

  test("a task's network moves to its group", () => {
    const task = { Resources: { Networks: [{ DynamicPorts: [{ Label: 'db' }] }] }, Services: [{ PortLabel: 'db' }] };
    const { spec, warnings } = accepted(
      jobWith({ group: { Networks: [{ DynamicPorts: [{ Label: 'http' }] }] }, task }),
    );
    expect(spec.TaskGroups[0].Networks).toMatchObject([{ DynamicPorts: [{ Label: 'http' }, { Label: 'db' }] }]);
    expect(warnings).toEqual(['group "g", task "t": network in resources is deprecated; it was moved to the group']);
  });
});
