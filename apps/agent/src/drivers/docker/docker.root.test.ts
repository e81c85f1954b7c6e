import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { DockerHost, IMAGE, REGISTRY } from '../../../../../test/support/docker.js';
import { until } from '../../testing/bench.js';
import { job, SECOND, shell } from '../../testing/jobs.js';
import { expectExecAndStats } from '../testing/exec-contract.js';
import { TestNode } from '../testing/node.js';

const host = new DockerHost();
const volume = `${host.directory}/volume`;
const node = new TestNode([`--docker-host=${host.address}`, `--host-volume=data=${volume}`], host);
beforeAll(async () => {
  mkdirSync(volume);
  await host.start();
  await node.start();
});
afterAll(() => node.close().finally(() => host.stop()));

const container = (script: string, config = {}, fields = {}) => ({
  Name: 't',
  Driver: 'docker',
  Config: { image: IMAGE, command: 'sh', args: ['-c', script], ...config },
  ...fields,
});
const batch = (task: Record<string, unknown>, group = {}) => job('batch', [task], group);
const port = (value: number, to: number | null) => ({ ports: [{ label: 'http', value, to, static: false }] });
const network = (fields = {}) => ({ Networks: [{ DynamicPorts: [{ Label: 'http' }], ...fields }] });
const containersOf = (allocId: string) => host.docker('ps', '-aq', '--filter', `label=drover.alloc_id=${allocId}`);
const SERVE = 'trap "exit 0" TERM; hostname >/local/index.html; httpd -f -p $NOMAD_PORT_http -h /local & wait';

describe('docker', () => {
  test('the node offers it', () => {
    expect(node.profile).toMatchObject({
      bridge: true,
      attributes: { 'driver.docker': '1', 'driver.docker.os_type': 'linux' },
    });
    expect(node.profile.attributes['driver.docker.bridge_ip']).toMatch(/^\d+\./);
  });

  test('a container gets its settings, files and user', async () => {
    const script = `hostname; pwd; id; echo $NOMAD_SECRETS_DIR; cat /etc/app.conf /mnt/app.conf; ulimit -n
      cat /proc/sys/net/core/somaxconn; grep db /etc/hosts; grep search /etc/resolv.conf; grep CapBnd /proc/self/status
      touch /x 2>&- || echo read-only; touch /local/x /secrets/x /alloc/data/x /scratch/x && cat /proc/1/comm`;
    const config = {
      hostname: 'h-${NOMAD_ALLOC_INDEX}',
      work_dir: '/local',
      group_add: [77],
      volumes: ['local/app.conf:/etc/app.conf:ro'],
      mount: [
        { type: 'bind', source: 'local/', target: '/mnt', readonly: true },
        { type: 'tmpfs', target: '/scratch', tmpfs_options: [{ size: '100000' }] },
      ],
      ulimit: [{ nofile: '512:1024' }],
      sysctl: [{ 'net.core.somaxconn': 321 }],
      extra_hosts: ['db:127.0.0.9'],
      dns_search_domains: ['a.test'],
      cap_drop: ['ALL'],
      cap_add: ['net_bind_service'],
      readonly_rootfs: true,
      init: true,
      cpu_hard_limit: true,
    };
    const fields = { User: '1234', Templates: [{ EmbeddedTmpl: 'conf\n', DestPath: 'local/app.conf' }] };
    expect((await node.outputOf(batch(container(script, config, fields)))).split('\n')).toEqual([
      'h-0',
      '/local',
      'uid=1234 gid=0 groups=0,77',
      '/secrets',
      'conf',
      'conf',
      '512',
      '321',
      '127.0.0.9\tdb',
      'search a.test',
      'CapBnd:\t0000000000000400',
      'read-only',
      'docker-init',
      '',
    ]);
  });

  test("the image's own command runs, a terminal's output is logged, and a host volume is written", async () => {
    const VolumeMounts = [{ Volume: 'v', Destination: '/data' }];
    const Volumes = { v: { Type: 'host', Source: 'data' } };
    const outputs = await Promise.all([
      node.outputOf(batch({ Name: 't', Driver: 'docker', Config: { image: IMAGE } })),
      node.outputOf(
        batch(container('echo a; printf %020000d 0; echo kept >/data/x', { tty: true }, { VolumeMounts }), { Volumes }),
      ),
    ]);
    expect(outputs).toEqual(['from the image\n', `a\r\n${'0'.repeat(20_000)}`]);
    expect(readFileSync(`${volume}/x`, 'utf8')).toBe('kept\n');
  });

  test('it is killed at its memory limit', async () => {
    const hungry = container(
      'dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 1; exit 1',
      {},
      { Resources: { MemoryMB: 16 } },
    );
    expect(await node.failureOf(batch(hungry))).toContain('OOM Killed');
  });

  test.each([
    ['privileged is not allowed on this node; start its agent with --allow-privileged', { privileged: true }],
    ['--allow-caps net_admin', { cap_add: ['NET_ADMIN'] }],
    ['--allow-host-namespaces', { pid_mode: 'host' }],
    ['"/etc" is not allowed', { volumes: ['/etc:/host'] }],
    ['--allow-host-paths', { mount: [{ type: 'bind', source: '../..', target: '/host' }] }],
    ['--allow-host-paths', { devices: [{ host_path: '/dev/zero' }] }],
    ['executable file not found', { command: 'absent' }],
  ])('a start fails with: %s', async (message, config) => {
    expect(await node.failureOf(batch(container('true', config)))).toContain(message);
  });

  test('a link out of the allocation is not mounted', async () => {
    const first = shell(`ln -s "${volume}" ../alloc/data/out`, { Name: 'first', Lifecycle: { Hook: 'prestart' } });
    const spec = job('batch', [container('true', { volumes: ['../alloc/data/out:/host'] }), first]);
    expect(await node.failureOf(spec)).toContain('--allow-host-paths');
  });

  test('an image is pulled with credentials, and refused without', async () => {
    const image = await host.publish('team/app:1');
    const { username, password } = REGISTRY;
    expect(await node.failureOf(batch(container('true', { image })))).toMatch(/cannot pull .*(auth|denied)/);
    expect(await node.outputOf(batch(container('echo pulled', { image, auth: [{ username, password }] })))).toBe(
      'pulled\n',
    );
    expect(await node.failureOf(batch(container('true', { image, force_pull: true })))).toContain('cannot pull');
  });

  test("an image is loaded from a file, and runs its entrypoint on the host's network", async () => {
    const archive = `${host.directory}/saved.tar`;
    await host.docker('tag', IMAGE, 'saved:1');
    await host.docker('save', '-o', archive, 'saved:1');
    await host.docker('rmi', 'saved:1');
    const first = shell(`cp ${archive} ../alloc/data`, { Name: 'first', Lifecycle: { Hook: 'prestart' } });
    const Config = {
      image: 'saved:1',
      load: '/alloc/data/saved.tar',
      entrypoint: ['readlink'],
      args: ['/proc/self/ns/net'],
      network_mode: 'host',
    };
    const output = await node.outputOf(job('batch', [{ Name: 't', Driver: 'docker', Config }, first]));
    expect(output.trim()).toBe(await host.run('readlink', '/proc/self/ns/net'));
  });

  test('a port is published, and a task that ignores its signal is killed and removed', async () => {
    const config = { port_map: [{ http: '8080' }], hostname: 'web', labels: [{ team: 'a' }] };
    const task = container(SERVE.replace('"exit 0"', '""'), config, { Env: { WORD: 'a b' }, KillTimeout: SECOND / 10 });
    const id = node.assign(job('service', [task], network()), port(21_000, null));
    expect(await until(() => host.fetch('http://127.0.0.1:21000/'))).toBe('web');
    const { run } = await node.adopt(id);
    expect(await host.fetch(`http://${await run.insideAddress()}:8080/`)).toBe('web');
    expect(await host.docker('ps', '--filter', 'label=team=a', '--format', '{{.Names}}')).toBe(`t-${id}`);
    await expectExecAndStats(node, id);
    await node.stop(id);
    expect(node.events(id)).toMatch(/Sent SIGTERM[^]*Exit Code: 137/);
    expect(await containersOf(id)).toBe('');
  });
});

const bridge = network({ Mode: 'bridge', Hostname: 'shared', DNS: { Servers: ['127.0.0.53'] } });
const client = (Driver: string) =>
  shell('echo $(readlink /proc/self/ns/net) $(hostname) $(grep ^nameserver /etc/resolv.conf); exec sleep 600', {
    Name: Driver,
    Driver,
  });
const viewOf = (allocId: string, task: string) => until(() => node.output(allocId, `${task}.stdout.0`));
const NODE_SERVER = "require('http').createServer((_, r) => r.end(os.hostname())).listen(process.env.NOMAD_PORT_http)";

describe('across a killed agent', () => {
  const LINES = 120_000;
  let privateImage: string;
  const ids = { counting: '', ending: '', mixed: '', routed: '', orphan: '', stranger: '' };

  beforeAll(async () => {
    const count = `seq 1 ${LINES / 2}; until [ -e /local/on ]; do sleep 0.05; done; seq ${LINES / 2 + 1} ${LINES} | sed 's/$/ and more/'
      echo err >&2; touch /local/done; until [ -e /local/off ]; do sleep 0.05; done; printf end`;
    const LogConfig = { MaxFiles: 20, MaxFileSizeMB: 1 };
    ids.counting = node.assign(batch(container(count, {}, { LogConfig })));
    ids.ending = node.assign(batch(container('until [ -e /local/on ]; do sleep 0.05; done; echo last; exit 7')));
    const sidecar = container(
      'readlink /proc/self/ns/net; grep db /etc/hosts; until wget -qO- localhost:80; do sleep 0.1; done; exec sleep 600',
      { extra_hosts: ['db:127.0.0.9'], init: true },
      { Name: 'sidecar' },
    );
    ids.mixed = node.assign(
      job('service', [container(SERVE), sidecar, client('exec'), client('raw_exec')], bridge),
      port(21_001, 80),
    );
    const server = { Name: 't', Driver: 'raw_exec', Config: { command: process.execPath, args: ['-e', NODE_SERVER] } };
    ids.routed = node.assign(job('service', [server, client('exec'), client('raw_exec')], bridge), port(21_002, 80));
    await until(() =>
      [ids.ending, ids.mixed, ids.routed].every((id) =>
        node.api.report(id)?.tasks.every((task) => task.state !== 'pending'),
      ),
    );
    await until(() => node.output(ids.counting));
    privateImage = await host.publish('other:2');

    await node.kill();
    for (const id of [ids.counting, ids.ending]) writeFileSync(node.path(id, 't/local/on'), '');
    await host.docker('wait', `t-${ids.ending}`);
    const create = (nodeId: string) =>
      host.docker('create', '-l', `drover.node_id=${nodeId}`, '-l', 'drover.alloc_id=gone', IMAGE);
    [ids.orphan, ids.stranger] = await Promise.all([create(node.api.hellos[0]!.nodeId), create('another')]);
    await node.start();
    // Again, in the midst of catching up.
    await until(() => node.output(ids.counting).includes('more'));
    await node.kill();
    await node.start(
      '--allow-privileged',
      '--allow-caps=net_admin',
      '--allow-host-paths',
      `--docker-auth-file=${host.directory}/client/config.json`,
    );
  });

  test('logs rotate, with no line lost or repeated', async () => {
    writeFileSync(node.path(ids.counting, 't/local/off'), '');
    await node.reaches(ids.counting, 'complete');
    const files = readdirSync(node.path(ids.counting, 'alloc/logs')).sort();
    expect(files).toEqual(['t.stderr.0', 't.stdout.0', 't.stdout.1']);
    const numbers = Array.from({ length: LINES }, (_, i) => `${i + 1}${i < LINES / 2 ? '' : ' and more'}`);
    const lines = files
      .map((file) => node.output(ids.counting, file))
      .join('')
      .split('\n');
    const firstWrong = ['err', ...numbers, 'end'].findIndex((line, i) => line !== lines[i]);
    expect(firstWrong < 0 ? [] : lines.slice(Math.max(0, firstWrong - 2), firstWrong + 3)).toEqual([]);
    expect(lines).toHaveLength(LINES + 2);
  });

  test('a container that ended meanwhile gives its exit code and its last words', async () => {
    await node.reaches(ids.ending, 'failed');
    expect([node.events(ids.ending), node.output(ids.ending)]).toEqual([
      expect.stringContaining('Exit Code: 7'),
      'last\n',
    ]);
  });

  test("this node's orphans are removed, and no other's", async () => {
    await until(async () => !(await host.docker('ps', '-aq', '--no-trunc')).includes(ids.orphan));
    expect(await host.docker('ps', '-aq', '--no-trunc')).toContain(ids.stranger);
  });

  test('what the flags allow is given to the engine', async () => {
    const config = { image: privateImage, cap_add: ['net_admin'], volumes: [`${volume}:/host`] };
    expect(await node.outputOf(batch(container('ip link set lo down && touch /host/y && echo done', config)))).toBe(
      'done\n',
    );
    // Where the tests' own capabilities are bounded, the engine cannot grant them all.
    const id = node.assign(batch(container('mount -t tmpfs none /local', { privileged: true })));
    await until(() => node.api.report(id)?.tasks[0]?.state === 'dead');
    expect(node.events(id)).toMatch(/Exit Code: 0|unable to apply caps/);
  });

  test.each([
    ['mixed', 21_001],
    ['routed', 21_002],
  ] as const)(
    'a %s group shares one network, which a restarted task joins, and which goes with the group',
    async (kind, hostPort) => {
      const id = ids[kind];
      const view = await viewOf(id, 'exec');
      expect(view).toMatch(/^net:\[\d+\] shared nameserver 127.0.0.53\n$/);
      expect(await viewOf(id, 'raw_exec')).toBe(view);
      expect(view).not.toContain(await host.run('readlink', '/proc/self/ns/net'));
      if (kind === 'mixed')
        await until(() => node.output(id, 'sidecar.stdout.0').startsWith(`${view.split(' ')[0]}\n127.0.0.9 db\n`));

      await node.api.call(id, { method: 'restart', task: 't' });
      expect(await until(() => host.fetch(`http://127.0.0.1:${hostPort}/`))).toBe('shared');
      const { run, exec } = await node.adopt(id);
      expect(await host.fetch(`http://${await run.insideAddress()}/`)).toBe('shared');
      expect((await exec('readlink /proc/self/ns/net')).out.trim()).toBe(view.split(' ')[0]);

      await node.stop(id);
      expect(await containersOf(id)).toBe('');
      expect(await host.run('iptables-save')).not.toContain(String(hostPort));
      if (kind === 'routed') await until(async () => !(await host.run('ip', 'link')).includes('drover'));
    },
  );
});

test('a task that outlives the holder of its network restarts into the new one', async () => {
  const id = node.assign(job('service', [container(SERVE), client('raw_exec')], bridge), port(21_003, 80));
  await viewOf(id, 'raw_exec');
  await until(() => host.fetch('http://127.0.0.1:21003/'));
  await host.docker('kill', `drover-network-${id}`);
  await node.api.call(id, { method: 'restart', task: 't' });

  const second = await until(() => node.output(id, 'raw_exec.stdout.0').split('\n')[1]);
  expect(await until(() => host.fetch('http://127.0.0.1:21003/'))).toBe('shared');
  const { exec } = await node.adopt(id);
  expect((await exec('readlink /proc/self/ns/net')).out.trim()).toBe(second.split(' ')[0]);
  await node.stop(id);
});
