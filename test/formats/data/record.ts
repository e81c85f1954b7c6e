import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Command } from '#libs/domain';
import { openFileTopics, type RegionLog } from '#libs/log';
import { until } from '../../support/until.js';
import { OLD_CLUSTER } from '../given.js';
import { LocalAgent, Services, shellJob } from './services.js';

/** Of a data directory, what a later release must read. The rest is tasks' files, locks, or made from the log. */
const KEPT = /^topics\/(events|snapshots)\/|^nodes\/node-1\/(state\/[^/]+\/)?[^/]+\.json$/;

/** In an agent's store: its processor, and the boot in which a task's pid meant something. */
const MACHINE_FACTS = /"(model|boot)":"[^"]*"/g;

/** The node describes a made-up machine, so that nothing of this one is committed. */
function anonymous(log: RegionLog): RegionLog {
  const scrub = (command: Command): Command =>
    command.type === 'RegisterNode'
      ? { ...command, profile: { ...command.profile, hostId: 'host-1', attributes: { 'driver.raw_exec': '1' } } }
      : command;
  return { ...log, send: (command, ...rest) => log.send(scrub(command), ...rest) };
}

/** Leaves commits both before and after the snapshot, and old shapes among the latter. */
async function live(services: Services): Promise<void> {
  const { state } = services.log;
  const deployed = (count: number): Promise<unknown> =>
    until(() => state.deployments.all().filter(({ status }) => status === 'successful').length === count);
  await until(() => state.nodes.size === 1);
  await services.put('/v1/namespace/team', { Name: 'team', Description: 'A team' });
  await services.put('/v1/node/pool/spare', { Name: 'spare', Meta: { rack: 'r1' } });
  await services.put('/v1/jobs', shellJob('web', 'exec sleep 3600'));
  await deployed(1);
  await services.put('/v1/operator/schema/upgrade');
  await services.put('/v1/jobs', shellJob('web', 'exec sleep 3600', { Priority: 60 }));
  await deployed(2);
  await services.put('/v1/jobs', shellJob('report', 'exit 0', { Type: 'batch', Namespace: 'team' }));
  await until(() => state.allocations.all().some(({ status }) => status === 'complete'));
  await services.put('/v1/operator/import', OLD_CLUSTER);
}

async function answersOf(services: Services): Promise<Record<string, unknown>> {
  const { state } = services.log;
  const routes = [
    'namespaces',
    'node/pools',
    ...state.jobs.all().map(({ jobId, namespace }) => `job/${jobId}/versions?namespace=${namespace}`),
    ...state.nodes.all().map(({ id }) => `node/${id}`),
    ...state.allocations.all().map(({ id }) => `allocation/${id}`),
    ...state.deployments.all().map(({ id }) => `deployment/${id}`),
  ];
  return Object.fromEntries(
    await Promise.all(routes.map(async (route) => [route, await services.get(`/v1/${route}`)])),
  );
}

async function copyKept(from: string, to: string): Promise<void> {
  const telltale = new RegExp(`["/]${hostname().replace(/\W/g, '\\$&')}"|${from.replace(/\W/g, '\\$&')}`);
  const names = (await readdir(from, { recursive: true })).filter((name) => KEPT.test(name) || name === 'answers.json');
  for (const name of names) {
    if (telltale.test(await readFile(join(from, name), 'latin1'))) throw new Error(`${name} names this machine.`);
  }
  await rm(to, { recursive: true, force: true });
  for (const name of names) {
    const bytes = await readFile(join(from, name), 'latin1');
    await mkdir(dirname(join(to, name)), { recursive: true });
    await writeFile(
      join(to, name),
      name.startsWith('nodes') ? bytes.replace(MACHINE_FACTS, '"$1":"made-up"') : bytes,
      'latin1',
    );
  }
}

/** Runs a small cluster, and keeps its data directory and what its API last answered. */
export async function recordDataDirectory(target: string): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), 'drover-format-'));
  const topics = await openFileTopics(join(directory, 'topics'));
  const database = { directory: join(directory, 'pglite') };
  const services = await Services.start({ topics, database, intercept: anonymous });
  const agent = new LocalAgent(directory);
  try {
    await agent.start(services);
    await live(services);
    await agent.powerOff();
    await writeFile(join(directory, 'answers.json'), `${JSON.stringify(await answersOf(services))}\n`);
    await services.stop();
    await copyKept(directory, target);
  } finally {
    await agent.powerOff();
    await services.stop();
    await rm(directory, { recursive: true, force: true });
  }
}
