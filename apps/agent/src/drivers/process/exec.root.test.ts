import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { until } from '../../testing/bench.js';
import { job, shell } from '../../testing/jobs.js';
import { expectExecAndStats } from '../testing/exec-contract.js';
import { TestNode } from '../testing/node.js';
import { ownCgroups } from './cgroups.js';

const host = mkdtempSync(`${tmpdir()}/drover-volumes-`);
for (const name of ['data', 'fixed']) {
  mkdirSync(`${host}/${name}`);
  chmodSync(`${host}/${name}`, 0o777);
}
const node = new TestNode([
  '--no-docker',
  `--host-volume=data[0]=${host}/data`,
  `--host-volume=fixed=${host}/fixed:ro`,
]);
beforeAll(() => node.start());
afterAll(() => node.close().finally(() => rmSync(host, { recursive: true })));

const isolated = (script: string, fields = {}, config = {}) =>
  shell(script, { Driver: 'exec', Config: { command: 'sh', args: ['-c', script], ...config }, ...fields });
const batch = (task: Record<string, unknown>, group = {}) => job('batch', [task], group);

test('the node offers exec and its volumes', () => {
  expect(node.profile).toMatchObject({ drivers: ['exec', 'raw_exec'], attributes: { 'driver.exec': '1' } });
  expect(node.profile.hostVolumes).toContainEqual({ name: 'fixed', path: `${host}/fixed`, readOnly: true });
});

test('a task is nobody, in a root and among processes of its own', async () => {
  const script = `id -un; pwd; echo $NOMAD_TASK_DIR $NOMAD_ALLOC_DIR
    touch /x /local/x /secrets/x /tmp/x /alloc/x /alloc/data/x && echo writes >/dev/stdout
    for path in /etc/x /usr/x /alloc/logs/x; do touch $path 2>&- && echo $path; done
    ls "${host}" /root /proc/1/root/ 2>&-; test -e /proc/${process.pid}/exe && echo sees the tests
    grep -E 'CapBnd|NoNewPrivs' /proc/self/status; env | grep -c ^drover_; printenv PATH BASH_X`;
  const Env = { BASH_X: 'odd', PATH: '/local:/usr/bin:/bin' };
  expect(await node.outputOf(batch(isolated(script, { Env })))).toBe(
    'nobody\n/\n/local /alloc\nwrites\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\n0\n/local:/usr/bin:/bin\nodd\n',
  );
});

test('a task is killed at its memory limit, which is memory_max only where that is allowed', async () => {
  const hungry = isolated('echo $NOMAD_MEMORY_MAX_LIMIT; exec dd if=/dev/zero of=/dev/null bs=64M count=1', {
    Resources: { MemoryMB: 32, MemoryMaxMB: 128 },
  });
  expect(await node.failureOf(batch(hungry))).toMatch(/OOM Killed/);
  expect(await node.outputOf(batch(hungry), { oversubscribed: true })).toBe('128\n');
});

test("its cgroups lie below the agent's and go with it; it takes signals and commands after the agent's restart", async () => {
  const script = 'trap "echo hup" HUP; trap "exit 0" INT; echo up; while :; do sleep 0.05; done';
  const id = node.assign(job('service', [isolated(script, { Env: { WORD: 'a b' }, Resources: { CPU: 250 } })]));
  await until(() => node.output(id));
  await node.reaches(id, 'running');
  await node.kill();
  await node.start();

  const { handle, exec } = await node.adopt(id);
  const cgroups = 'cgroups' in handle ? handle.cgroups : [];
  const own = ownCgroups(readFileSync('/proc/self/cgroup', 'utf8'), readFileSync('/proc/self/mountinfo', 'utf8'));
  expect(cgroups[0]).toContain(`${own.memory}/drover-`);
  const [file, value] = own.version === 1 ? ['cpu.shares', '250\n'] : ['cpu.weight', '10\n'];
  expect(readFileSync(`${cgroups.at(-1)}/${file}`, 'utf8')).toBe(value);
  expect((await exec('id -un; ls -d /local; grep -c drover- /proc/self/cgroup')).out).toMatch(
    /^nobody\n\/local\n[12]\n$/,
  );
  await expectExecAndStats(node, id);

  await node.api.call(id, { method: 'signal', task: 't', signal: 'SIGHUP' });
  await until(() => node.output(id) === 'up\nhup\n');
  await node.stop(id);
  expect(node.events(id)).toContain('Exit Code: 0');
  expect(cgroups.filter(existsSync)).toEqual([]);
});

test('host volumes are mounted, read-only where the node says so', async () => {
  writeFileSync(`${host}/fixed/given`, 'given\n');
  const Volumes = { a: { Type: 'host', Source: 'data', PerAlloc: true }, b: { Type: 'host', Source: 'fixed' } };
  const VolumeMounts = [
    { Volume: 'a', Destination: '/srv/my data' },
    { Volume: 'b', Destination: '${NOMAD_TASK_DIR}/b' },
  ];
  const task = isolated('cp local/b/given "/srv/my data/" && ! touch /local/b/x', { VolumeMounts });
  await node.outputOf(batch(task, { Volumes }));
  expect(readFileSync(`${host}/data/given`, 'utf8')).toBe('given\n');
});

test('a link that a task leaves where a mount goes stops its restart', async () => {
  const Volumes = { a: { Type: 'host', Source: 'fixed' } };
  const task = isolated('mv /local/a /local/b; ln -s ../tmp /local/a; exit 1', {
    VolumeMounts: [{ Volume: 'a', Destination: '/local/a/in' }],
  });
  const RestartPolicy = { Attempts: 1, Delay: 1e6, Mode: 'fail' };
  expect(await node.failureOf(batch(task, { Volumes, RestartPolicy }))).toContain('a symbolic link is in the way');
});

test('a command that a template wrote is made executable', async () => {
  const Templates = [{ EmbeddedTmpl: '#!/bin/sh\necho {{ env "NOMAD_TASK_DIR" }}\n', DestPath: 'local/run' }];
  expect(await node.outputOf(batch(isolated('', { Templates }, { command: 'run' })))).toBe('/local\n');
});

test.each([
  ['--allow-privileged', { User: 'root' }, {}],
  ['user "no-such-user" does not exist', { User: 'no-such-user' }, {}],
  ['--allow-caps sys_admin', {}, { cap_add: ['CAP_SYS_ADMIN'] }],
  ['--allow-host-namespaces', {}, { pid_mode: 'host' }],
  ['was not found', {}, { command: process.argv[1] }],
])('a start fails with: %s', async (message, fields, config) => {
  expect(await node.failureOf(batch(isolated('true', fields, config)))).toContain(message);
});

test('what the flags allow runs, with only the capabilities that it is given', async () => {
  await node.kill();
  await node.start('--allow-privileged', '--allow-host-namespaces');
  const report = `echo $(id -u) $(pwd) $(grep CapEff /proc/self/status) $(ls -d /proc/${process.pid} 2>&-)`;
  const outputs = await Promise.all([
    node.outputOf(batch(isolated(report, { User: 'root' }, { cap_drop: ['mknod'], work_dir: '${NOMAD_TASK_DIR}' }))),
    node.outputOf(
      batch(
        isolated(report, { User: '4321' }, { cap_add: ['net_bind_service'], pid_mode: 'host', cpu_hard_limit: true }),
      ),
    ),
  ]);
  expect(outputs).toEqual([
    '0 /local CapEff: 00000000a00405fb\n',
    `4321 / CapEff: 0000000000000400 /proc/${process.pid}\n`,
  ]);
});

test("raw_exec runs as its user, and its environment does not reach the agent's own programs", async () => {
  const fields = { User: 'daemon', Env: { WORD: 'a b', LD_PRELOAD: '/no/such.so' } };
  const id = node.assign(
    job('service', [shell('unset LD_PRELOAD; touch local/x x && id -un; exec sleep 600', fields)]),
  );
  expect(await until(() => node.output(id))).toBe('daemon\n');
  await node.stop(id);
  expect(node.output(id, 't.stderr.0').match(/such\.so/g)).toHaveLength(1);

  const plain = node.assign(job('service', [shell('exec sleep 600', { Env: { WORD: 'a b' } })]));
  await node.reaches(plain, 'running');
  await expectExecAndStats(node, plain);
});
