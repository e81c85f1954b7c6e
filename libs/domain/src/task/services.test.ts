import { expect, test } from '@jest/globals';
import { parseJob } from '../jobspec/index.js';
import { resolveServices } from './services.js';

const task = (Name, fields = {}) => ({ Name, Driver: 'raw_exec', Config: { command: 'x' }, ...fields });
const TCP = { Type: 'tcp', Interval: 1e9, Timeout: 1e9 };

function resolved(service, { address = '10.9.0.2', canary = false } = {}) {
  const Networks = [{ Mode: 'bridge', DynamicPorts: [{ Label: 'http', To: 80 }] }];
  const Services = [{ Name: 'api', PortLabel: 'http', ...service }];
  const TaskGroups = [{ Name: 'g', Networks, Services, Tasks: [task('a'), task('b', { Env: { ROLE: 'back' } })] }];
  const parsed = parseJob({ ID: 'web', TaskGroups }, { region: 'global' });
  if (!parsed.ok) throw new Error(parsed.errors.join('\n'));
  const ports = [{ label: 'http', value: 20_000, to: 80, static: false }];
  const context = {
    assignment: { allocId: 'id', slot: 0, canary, address: '10.0.0.1', ports },
    job: parsed.spec,
    group: parsed.spec.TaskGroups[0],
    node: { id: 'n', name: 'n', datacenter: 'dc1', nodeClass: '', pool: 'default', attributes: {}, meta: {} },
    directory: '/data',
    hostEnvironment: {},
  };
  return resolveServices(context, new Map([['b', { address, templateEnvironment: new Map([['V', '7']]) }]]))[0];
}

const [HOST, INSIDE] = [
  { address: '10.0.0.1', port: 20_000 },
  { address: '10.9.0.2', port: 80 },
];

test('a service and each check go by their own address mode', () => {
  expect(resolved({})).toMatchObject(HOST);
  const Checks = [TCP, { ...TCP, Name: 'in', AddressMode: 'alloc' }];
  expect(resolved({ AddressMode: 'alloc', Checks })).toMatchObject({ ...INSIDE, checks: [HOST, INSIDE] });
  expect(resolved({ AddressMode: 'alloc', PortLabel: '81', Checks: [TCP] }).checks).toMatchObject([
    { ...INSIDE, port: 81 },
  ]);
});

test("a group's service takes its task's environment, and its scripts run there", () => {
  const Checks = [{ ...TCP, Type: 'script', Command: 'ok', CheckRestart: { Limit: 1 } }];
  expect(resolved({ TaskName: 'b', Tags: ['${ROLE}-${V}'], Checks })).toMatchObject({
    task: null,
    tags: ['back-7'],
    checks: [{ script: { task: 'b', command: ['ok'] }, restart: { task: 'b' } }],
  });
});

test('a canary has its canary tags, if there are any', () => {
  const tagsOf = (CanaryTags, canary) => resolved({ Tags: ['live'], CanaryTags }, { canary }).tags;
  expect([tagsOf(['new'], true), tagsOf(['new'], false), tagsOf([], true)]).toEqual([['new'], ['live'], ['live']]);
  expect([true, false].map((canary) => resolved({ CanaryTags: ['new'] }, { canary }).asCanary)).toEqual([
    true,
    undefined,
  ]);
});
