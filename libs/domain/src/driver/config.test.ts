import { expect, test } from '@jest/globals';
import { accepted, errorsOf, jobWith } from '../jobspec/testing/jobs.js';
import { containerLaunch, insidePort, memoryLimitMiB, parseImageName } from './index.js';

const Networks = [{ DynamicPorts: [{ Label: 'http' }, { Label: 'https' }] }];
const docker = (config: object, task = {}, group = {}) =>
  jobWith({
    task: { Driver: 'docker', Config: { image: 'redis', ...config }, ...task },
    group: { Networks, ...group },
  });

function contextOf(input: unknown, oversubscribed = false) {
  const job = accepted(input).spec;
  const group = job.TaskGroups[0]!;
  const ports = [{ label: 'https', value: 20_001, to: null, static: false }];
  return {
    assignment: { allocId: 'a', slot: 0, canary: false, address: '10.0.0.1', ports, oversubscribed },
    job,
    group,
    task: group.Tasks[0]!,
    node: {
      id: 'n',
      name: 'n1',
      datacenter: 'dc1',
      pool: 'default',
      nodeClass: '',
      attributes: {},
      meta: { shm: '64' },
    },
    directory: '/data/a',
    hostEnvironment: { PATH: '/of/the/host' },
  };
}

test('settings are read in the shapes that the CLI sends, and are the same when submitted again', () => {
  const input = docker({
    image: 'redis:${TAG}',
    args: [1, true],
    port_map: [{ http: 80 }, { https: '443' }],
    logging: [{ type: 'syslog', config: [{ tag: '${NOMAD_TASK_DIR}' }] }],
    mounts: [{ target: '/a' }],
    mount: { type: 'tmpfs', target: '/b' },
    image_pull_timeout: '1m30s',
    force_pull: 'true',
    shm_size: '${meta.shm}',
    hostname: null,
  });
  const { spec, warnings } = accepted(input);
  expect([accepted(spec).spec, warnings]).toEqual([spec, []]);

  const context = { ...contextOf(input), templateEnvironment: new Map([['TAG', '7']]) };
  const { config, environment } = containerLaunch(context);
  expect(config).toMatchObject({
    image: 'redis:7',
    args: ['1', 'true'],
    port_map: { http: 80, https: 443 },
    logging: { config: { tag: '/local' } },
    mount: [{ type: 'tmpfs' }],
    image_pull_timeout: 90_000,
    force_pull: true,
    shm_size: 64,
  });
  expect([environment.get('NOMAD_PORT_https'), insidePort(context, 'http'), environment.has('PATH')]).toEqual([
    '443',
    80,
    false,
  ]);
  expect(() => containerLaunch(contextOf(input))).toThrow('image must be the name of an image');
});

test.each([
  ['docker needs the setting image', docker({ image: null })],
  ['docker has no setting "volums"; did you mean volumes?', docker({ volums: [] })],
  ['docker has no setting "constructor"', docker({ constructor: 1 })],
  ['mount[0] has no setting "dest"', docker({ mount: [{ target: '/a', dest: '/b' }] })],
  ['mount[0].target must be an absolute path', docker({ mount: [{ source: 'a' }] })],
  ['volumes[0] must be SOURCE:/TARGET', docker({ volumes: ['data'] })],
  ['port_map.http must be a whole number from 1 to 65535', docker({ port_map: [{ http: 'x' }] })],
  ['args must be a list of strings', docker({ args: '${A}' })],
  ['privileged must be true or false', docker({ privileged: 'yes' })],
  ['exec needs the setting command', jobWith({ task: { Driver: 'exec', Config: {} } })],
  ['exec has no setting "image"', jobWith({ task: { Driver: 'exec', Config: { command: 'a', image: 'b' } } })],
])('refused: %s', (message, input) => expect(errorsOf(input)).toEqual([expect.stringContaining(message)]));

test.each([
  ['isolation is ignored', docker({ isolation: 'process' })],
  ['has no port "db"', docker({ ports: ['db'] })],
  ['hostname is ignored with mode = "bridge"', docker({ hostname: 'a' }, {}, { Networks: [{ Mode: 'bridge' }] })],
  ['"java" will wait unplaced; use exec', jobWith({ task: { Driver: 'java', Config: { jar_path: 'a' } } })],
])('warned: %s', (message, input) => expect(accepted(input).warnings).toEqual([expect.stringContaining(message)]));

test.each([
  [false, 512, 300],
  [true, 512, 512],
  [true, 0, 300],
  [true, -1, null],
])('oversubscribed %s with memory_max %i is limited to %s', (oversubscribed, MemoryMaxMB, limit) => {
  expect(memoryLimitMiB(contextOf(docker({}, { Resources: { MemoryMaxMB } }), oversubscribed))).toBe(limit);
});

test.each([
  ['redis', 'redis:latest', 'docker.io'],
  ['team/app:1', 'team/app:1', 'docker.io'],
  ['https://localhost:5000/app', 'localhost:5000/app:latest', 'localhost:5000'],
  ['r.example/app:1@sha256:ab', 'r.example/app@sha256:ab', 'r.example'],
])('the image %s is %s at %s', (image, reference, registry) => {
  expect(parseImageName(image)).toMatchObject({ reference, registry });
});
