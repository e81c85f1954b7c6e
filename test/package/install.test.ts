import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { freePort } from '../../apps/cli/src/dev/ports.js';
import { ApiClient } from '../support/api-client.js';
import { checkout } from '../support/drover-process.js';
import { until } from '../support/until.js';

/** Compiling and unpacking keep both processors busy, so other tests slow them a great deal. */
const INSTALL_TIMEOUT_MS = 600_000;
const NOT_SOURCE = /^(node_modules|dist|\.git|\.drover)(\/|$)/;
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(DROVER_|npm_(?!config_cache))/.test(name)),
);

let directory: string;
let packed: string[];

const run = async (cwd: string, program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

/** From a copy, since packing builds afresh and other tests are running the checkout's build. */
async function pack(): Promise<string> {
  const copy = join(directory, 'source');
  await cp(checkout, copy, { recursive: true, filter: (path) => !NOT_SOURCE.test(path.slice(checkout.length)) });
  await symlink(join(checkout, 'node_modules'), join(copy, 'node_modules'));
  const [{ filename, files }] = JSON.parse(await run(copy, 'npm', 'pack', '--json', '--pack-destination', directory));
  packed = files.map(({ path }: { path: string }) => path);
  await rm(copy, { recursive: true });
  return join(directory, filename);
}

/** With our locked versions, all is in npm's cache. Whatever the package does not depend on is pruned. */
async function install(tarball: string, project: string): Promise<void> {
  const lock = JSON.parse(await readFile(join(checkout, 'package-lock.json'), 'utf8'));
  await mkdir(project);
  await writeFile(join(project, 'package.json'), '{}');
  const packages = { ...lock.packages, '': {} };
  await writeFile(join(project, 'package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }));
  await run(project, 'npm', 'install', '--offline', '--no-audit', '--no-fund', tarball);
}

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'drover-package-'));
  await install(await pack(), join(directory, 'project'));
}, INSTALL_TIMEOUT_MS);

afterAll(() => rm(directory, { recursive: true, force: true }));

test('the package holds what runs, examples and units, and nothing else', () => {
  const wanted =
    /^(package\.json|README\.md|LICENSE|bin\/|examples\/|packaging\/|dist\/apps\/web\/public\/|dist\/(apps|libs)\/.*\.js$)/;
  const own = packed.filter((path) => !path.startsWith('node_modules/kafkajs/'));
  expect(own.filter((path) => !wanted.test(path) || /\.test\.|\/testing\//.test(path))).toEqual([]);
  expect(packed).toEqual(expect.arrayContaining(['packaging/systemd/drover-agent.service', 'examples/alerts.yml']));
});

// A bundle also makes npm unpack Drover before its dependencies. Otherwise a global install from git prepares it in the
// directory that they are being unpacked to, and fails.
test('kafkajs is pinned and bundled, since Drover reaches into it', async () => {
  const manifest = await readFile(join(directory, 'project/node_modules/drover/package.json'), 'utf8');
  expect(JSON.parse(manifest).dependencies.kafkajs).toMatch(/^\d+\.\d+\.\d+$/);
  expect(packed).toContain('node_modules/kafkajs/index.js');
});

test('installed outside the checkout, dev runs a job and drains a node', async () => {
  const [cwd, port] = [join(directory, 'project'), await freePort()];
  const [drover, api] = [join(cwd, 'node_modules/.bin/drover'), new ApiClient(`http://127.0.0.1:${port}`)];
  const dev = spawn(drover, ['dev', `--port=${port}`, '--nodes=2'], {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(dev, 'exit');
  const running = async (): Promise<string[]> =>
    (await api.allocations('web')).filter(({ ClientStatus }) => ClientStatus === 'running').map(({ NodeID }) => NodeID);
  try {
    await until(async () => dev.exitCode !== null || (await api.nodes()).length === 2);
    expect(await (await api.request('/ui')).text()).toContain('<title>Drover</title>');
    const address = `--address=${api.url}`;
    await run(cwd, drover, 'job', 'run', '--detach', address, 'node_modules/drover/examples/web.nomad.hcl');
    await until(async () => (await running()).length === 3);

    const [drained] = await running();
    await api.put(`/v1/node/${drained}/drain`, { DrainSpec: { Deadline: 600e9 } });
    await until(async () => (await api.nodes()).every(({ Drain }) => !Drain) && (await running()).length === 3);
    expect(await running()).not.toContain(drained);
  } finally {
    dev.kill('SIGTERM');
    await exited;
  }
  expect(dev.exitCode).toBe(0);
});
