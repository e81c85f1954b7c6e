import { expect, test } from '@jest/globals';
import { specWith, withService, type Overrides } from '../jobspec/testing/jobs.js';
import type { AllocationContext } from './environment.js';
import { processLaunch } from './launch.js';
import { resolveServices } from './services.js';

function contextOf(overrides: Overrides, fields: Partial<AllocationContext['assignment']> = {}): AllocationContext {
  const job = specWith(overrides);
  const ports = [
    { label: 'http', value: 20001, to: null, static: false },
    { label: 'Admin-ui', value: 20002, to: 80, static: false },
  ];
  const names = { id: 'n', name: 'n1', datacenter: 'dc1', pool: 'default', nodeClass: '' };
  return {
    assignment: { allocId: '0123456789', slot: 2, canary: false, address: '10.0.0.1', ports, ...fields },
    job,
    group: job.TaskGroups[0]!,
    node: { ...names, attributes: { 'cpu.arch': 'amd64' }, meta: { rack: 'r1' } },
    directory: '/data/a',
    hostEnvironment: {
      HOME: '/root',
      KEYBOARD: 'de',
      DROVER_X: 's',
      NOMAD_TOKEN: 's',
      AWS_ACCESS_KEY_ID: 's',
      PGPASSWORD: 's',
    },
  };
}

function launchOf(overrides: Overrides, fields = {}) {
  const context = contextOf(overrides, fields);
  const launch = processLaunch({ ...context, task: context.group.Tasks[0]! });
  return { ...launch, env: Object.fromEntries(launch.environment) };
}

test("a task gets Nomad's variables", () => {
  expect(launchOf({}).env).toMatchObject({
    NOMAD_SHORT_ALLOC_ID: '01234567',
    NOMAD_ALLOC_NAME: 'web.g[2]',
    NOMAD_ALLOC_DIR: '/data/a/alloc',
    NOMAD_TASK_DIR: '/data/a/t/local',
    NOMAD_REGION: 'eu',
    NOMAD_MEMORY_LIMIT: '300',
    NOMAD_PORT_http: '20001',
    NOMAD_PORT_Admin_ui: '80',
    NOMAD_HOST_PORT_Admin_ui: '20002',
    NOMAD_ADDR_Admin_ui: '10.0.0.1:20002',
  });
  expect(launchOf({}, { address: 'fd00::1' }).env.NOMAD_ADDR_http).toBe('[fd00::1]:20001');
});

test("it inherits the agent's environment, less credentials, settings and what it denies", () => {
  const { env } = launchOf({ task: { Config: { command: 'x', denied_envvars: ['NOMAD_*'] } } });
  expect(env).toEqual({ HOME: '/root', KEYBOARD: 'de' });
});

test('meta merges job, group and task, under both spellings', () => {
  const { env } = launchOf({
    job: { Meta: { 'my-key': 'job', a: '${meta.rack}' } },
    task: { Meta: { 'my-key': 'task' } },
  });
  expect(env).toMatchObject({ NOMAD_META_my_key: 'task', NOMAD_META_MY_KEY: 'task', NOMAD_META_a: 'r1' });
});

test('references are filled in once, and unknown ones stay as written', () => {
  const Env = { WHERE: '${node.unique.name}/${attr.cpu.arch}', ODD: '${nope} ${constructor} $& ${A:-b}' };
  const Config = {
    command: '${NOMAD_TASK_DIR}/run',
    args: ['${WHERE}:${NOMAD_PORT_http}', '${ODD}'],
    work_dir: '${HOME}',
  };
  expect(launchOf({ task: { Env, Config } })).toMatchObject({
    command: '/data/a/t/local/run',
    args: ['n1/amd64:20001', Env.ODD],
    workDirectory: '/root',
  });
});

test('a port label or a meta key may be quoted with its hyphen', () => {
  const Env = { A: '${NOMAD_ADDR_Admin-ui} ${NOMAD_META_my-key} ${NOMAD_META_MY-KEY} ${NOMAD_PORT_no-such}' };
  expect(launchOf({ task: { Meta: { 'my-key': 'v' }, Env } }).env.A).toBe('10.0.0.1:20002 v v ${NOMAD_PORT_no-such}');
});

test('an env entry may quote another, or extend an inherited one', () => {
  const Env = { URL: 'http://${ADDR}/', ADDR: '${NOMAD_ADDR_http}', HOME: '${HOME}/app', LIB: '${LIB}:/opt' };
  expect(launchOf({ task: { Env } }).env).toMatchObject({
    URL: 'http://10.0.0.1:20001/',
    HOME: '/root/app',
    LIB: '${LIB}:/opt',
  });
});

test('references that multiply are refused', () => {
  const task = { Meta: { a: 'x'.repeat(10_000) }, Env: { B: '${NOMAD_META_a}'.repeat(1000) } };
  expect(() => launchOf({ task })).toThrow(/expand to more than/);
});

test("a check's path may hold spaces, which the probe encodes", () => {
  const [service] = resolveServices(contextOf(withService({}, { Path: '/?query=SELECT 1' })));
  expect(service!.checks[0]!.http!.path).toBe('/?query=SELECT 1');
});

test('a service is filled in, with canary tags while its copy is a canary', () => {
  const job = withService(
    { Name: 'api-${meta.rack}', Tags: ['p${NOMAD_PORT_http}'], CanaryTags: ['new'] },
    { PortLabel: '99' },
  );
  expect(resolveServices(contextOf(job))).toMatchObject([
    { name: 'api-r1', task: null, address: '10.0.0.1', port: 20001, tags: ['p20001'], checks: [{ port: 99 }] },
  ]);
  expect(resolveServices(contextOf(job, { canary: true }))[0]!.tags).toEqual(['new']);
});
