// A stored old job is loaded by today's parser. These leave out every field somewhere, so that their frozen values hold
// each of the parser's defaults. old-jobs.test.ts checks that none is missed.
const task = { Name: 't', Driver: 'raw_exec', Config: { command: '/bin/true' } };
const check = { Interval: 10e9, Timeout: 2e9 };
const placement = { Constraints: [{}], Affinities: [{}] };
const spreads = [{}, { Attribute: '${node.datacenter}', SpreadTarget: [{}] }];
const services = [
  {},
  {
    Name: 'web',
    PortLabel: 'http',
    CheckRestart: {},
    Checks: [
      {},
      { ...check, Type: 'http', Path: '/', CheckRestart: {} },
      { ...check, Type: 'tcp' },
      { ...check, Type: 'script', Command: '/bin/true' },
    ],
  },
];
const policies = { RestartPolicy: {}, ReschedulePolicy: {}, Update: {}, Migrate: {}, Disconnect: {} };

const everyBlock = {
  ...placement,
  ...policies,
  Name: 'blocks',
  Spreads: spreads,
  Networks: [{ DNS: {}, ReservedPorts: [{}, { Label: 'db', Value: 5432 }], DynamicPorts: [{}, { Label: 'http' }] }],
  Services: services,
  Volumes: { bare: {}, data: { Type: 'host', Source: 'data' } },
  EphemeralDisk: {},
  Scaling: {},
  Tasks: [
    {
      ...task,
      ...placement,
      Lifecycle: {},
      Templates: [{}, { EmbeddedTmpl: 'x', DestPath: 'local/x', ChangeMode: 'script', ChangeScript: {}, Wait: {} }],
      Artifacts: [{}, { GetterSource: 'https://example.com/a.tar.gz' }],
      VolumeMounts: [{}],
      DispatchPayload: {},
      Services: services,
      Resources: {},
      RestartPolicy: {},
      LogConfig: {},
    },
    ...['exec', 'docker'].map((Driver) => ({ Name: Driver, Driver })),
  ],
};

const bare = { Name: 'bare', Tasks: [task] };
const emptyPolicies = { ...policies, Name: 'policies', Tasks: [{ ...task, RestartPolicy: {} }] };

/** They need not be jobs that could run: an imported allocation's job is stored whatever it holds. */
export const SPARSE_JOBS: readonly object[] = [
  {},
  { ID: 'nameless', TaskGroups: [{}, { Networks: [{}], Tasks: [{}] }] },
  { ID: 'blocks', ...placement, Spreads: spreads, TaskGroups: [everyBlock] },
  { ID: 'inherited', Update: {}, Migrate: {}, Reschedule: {}, TaskGroups: [bare] },
  { ID: 'launcher', Type: 'batch', Periodic: {}, ParameterizedJob: {}, TaskGroups: [bare] },
  ...['service', 'batch', 'system', 'sysbatch'].map((Type) => ({ ID: Type, Type, TaskGroups: [bare, emptyPolicies] })),
];

const taskWithPort = (Name: string): object => ({
  ...task,
  Name,
  Resources: { DiskMB: 100, IOPS: 1, Networks: [{ MBits: 1, DynamicPorts: [{ Label: 'http' }] }] },
  Services: [{ Name, PortLabel: 'http' }],
});

/** What only the earlier steps act on. */
export const OLDEST_JOB = {
  ID: 'oldest',
  Update: { MaxParallel: 2, Stagger: 5e9 },
  TaskGroups: [
    { Name: 'clash', Tasks: [taskWithPort('a'), taskWithPort('b')] },
    { ...bare, Name: 'stops', StopAfterClientDisconnect: 60e9 },
    { ...bare, Name: 'stays', MaxClientDisconnect: 60e9, PreventRescheduleOnLost: true },
  ],
};
