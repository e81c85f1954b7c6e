import { lockDirectory } from '#libs/lock';
import { allDone, messageOf } from '#libs/errors';
import type { Listener } from '../flags/listener.js';
import { bequeathClientTls, clientTlsOf } from '../flags/tls.js';
import type { Lifetime } from '../service/lifetime.js';
import { prepareAccess } from './access.js';
import type { Dev } from './context.js';
import { DataDirectory } from './data-directory.js';
import { startEmbeddedStack } from './embedded-stack.js';
import { apiUrl, type DevFlags } from './flags.js';
import { startKafkaStack } from './kafka-stack.js';
import { localNodeNames, stopTasksOf, suspendMembers } from './local-nodes.js';
import { claimPort } from './ports.js';
import { endProcess, isAlive } from './process-identity.js';
import { DevRecord } from './record.js';
import { Supervisor } from './supervisor.js';
import { localClientTls, rehearseTls } from './tls.js';
import { welcome } from './welcome.js';

/** These stop last, so that the services can finish what they are writing. */
const SERVERS = ['kafka', 'postgres'];

const say = (line: string): void => void process.stdout.write(`${line}\n`);

/** Ends the children of a dev that was killed. Their tasks run on, for the new agents to adopt. */
async function endLeftovers({ record }: Dev): Promise<void> {
  const alive = Object.entries(record.state.processes).filter(([, identity]) => isAlive(identity));
  if (alive.length > 0) say(`Stopping what an earlier run left behind: ${alive.map(([name]) => name).join(', ')}`);
  for (const servers of [false, true]) {
    const stage = alive.filter(([name]) => SERVERS.includes(name) === servers);
    await Promise.all(
      stage.map(([name, identity]) => endProcess(identity, name === 'postgres' ? 'SIGINT' : 'SIGTERM')),
    );
  }
  record.update({ pid: undefined, ready: false, processes: {} });
}

async function start(dev: Dev): Promise<void> {
  const { flags, directory, record, lifetime } = dev;
  const stack = flags.kafka ? 'kafka' : 'embedded';
  await claimPort(flags.bind, flags.port, '--port');
  record.update({ stack, pid: process.pid, url: apiUrl(flags), ports: { ...record.state.ports, api: flags.port } });
  say(`Starting the ${stack} stack in ${directory.path}`);

  // After a smaller --nodes, no agent would ever adopt these.
  const wanted = localNodeNames(flags.nodes);
  const retired = directory.nodeNames().filter((name) => !wanted.includes(name));
  await stopTasksOf(dev, retired);

  lifetime.signal.throwIfAborted();
  await (flags.kafka ? startKafkaStack(dev) : startEmbeddedStack(dev));
  lifetime.signal.throwIfAborted();
  await Promise.race([welcome(dev), lifetime.ended]);
}

async function stop(dev: Dev): Promise<void> {
  const { flags, lifetime, supervisor, directory, record } = dev;
  const stopControlPlane = async (): Promise<void> => {
    await supervisor.stop(['provisioner', 'drainer', 'reconciler', 'api']);
    await lifetime.stopParts((error) => say(`A service did not stop cleanly: ${messageOf(error)}`));
    await allDone([supervisor.stop(SERVERS), ...(lifetime.fault ? [] : [suspendMembers(dev)])]);
  };
  // Agents go first, so that none reports its tasks' end as a failure. A fault of ours is no reason to end tasks.
  await supervisor.stop(localNodeNames(flags.nodes));
  await allDone([stopControlPlane(), stopTasksOf(dev, lifetime.fault ? [] : directory.nodeNames())]).finally(() =>
    record.update({ pid: undefined, ready: false, processes: {} }),
  );
}

async function runCluster(dev: Dev): Promise<void> {
  const { lifetime, directory } = dev;
  await start(dev).catch((error: unknown) => lifetime.end(error));
  await lifetime.ended;
  if (!lifetime.fault) say('Stopping');
  await stop(dev).catch((error: unknown) => {
    throw lifetime.fault ?? error;
  });
  if (!lifetime.fault) return;
  if (directory.nodeNames().length > 0 || directory.hasMembers()) {
    say('Any tasks are left running. The next start adopts them, and `drover dev --stop-leftovers` ends them.');
  }
  throw lifetime.fault;
}

/** Runs a whole cluster until `lifetime` ends, then stops all of it. */
export async function runDev(flags: DevFlags, listener: Listener, lifetime: Lifetime): Promise<void> {
  const client = localClientTls(flags, listener);
  const clientTls = clientTlsOf(client, [apiUrl(flags)]);
  await rehearseTls(flags, listener, clientTls);
  if (clientTls) bequeathClientTls(client);
  const directory = new DataDirectory(flags.dataDir);
  const unlock = await lockDirectory(directory.path);
  try {
    if (!flags.stopLeftovers) {
      const stack = flags.kafka ? 'kafka' : 'embedded';
      directory.refuseUnlessFor(stack);
      directory.claimFor(stack, flags.region);
    }
    const record = new DevRecord(directory.path, say);
    const supervisor = new Supervisor({ lifetime, say, onPid: (name, pid) => record.setProcess(name, pid) });
    const access = prepareAccess(flags, directory);
    const dev: Dev = { flags, access, listener, clientTls, lifetime, directory, record, supervisor, say };
    await endLeftovers(dev);
    await (flags.stopLeftovers
      ? allDone([stopTasksOf(dev, directory.nodeNames()), suspendMembers(dev)])
      : runCluster(dev));
  } finally {
    await unlock();
  }
}
