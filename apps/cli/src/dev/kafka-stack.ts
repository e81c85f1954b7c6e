import { join } from 'node:path';
import { JOIN_VARIABLE, REPLICATION_VARIABLE } from '../flags/acl.js';
import { driverVariablesOf } from '../flags/drivers.js';
import { listenerVariablesOf } from '../flags/listener.js';
import { KEY_VARIABLE } from '../flags/variables-key.js';
import type { Dev } from './context.js';
import { startDroverChild } from './drover-child.js';
import { apiUrl } from './flags.js';
import { findKafka, type KafkaPrograms } from './kafka-programs.js';
import { prepareKafka } from './kafka.js';
import { startLocalNodes } from './local-nodes.js';
import { claimPort, freePort, LOOPBACK } from './ports.js';
import { findPostgres } from './postgres-programs.js';
import { preparePostgres } from './postgres.js';
import { removeUnfinished } from './staging.js';
import { devVariablesKeys } from './variables-key.js';

interface Ports {
  readonly kafka: number;
  readonly kafkaController: number;
  readonly postgres: number;
}

/** The last run's ports where they are still free, so that tools pointed at them keep working. */
async function choosePorts({ flags, record }: Dev): Promise<Ports> {
  const earlier = record.state.ports;
  if (flags.kafkaPort) await claimPort(LOOPBACK, flags.kafkaPort, '--kafka-port');
  return {
    kafka: flags.kafkaPort ?? (await freePort(earlier.kafka)),
    kafkaController: await freePort(earlier.kafkaController),
    postgres: await freePort(earlier.postgres),
  };
}

async function startKafka(dev: Dev, programs: KafkaPrograms, ports: Ports): Promise<string[]> {
  const directory = dev.directory.history('kafka');
  await removeUnfinished(join(directory, 'data'));
  const { launch, brokers } = await prepareKafka(programs, {
    directory,
    port: ports.kafka,
    controllerPort: ports.kafkaController,
    logFile: dev.directory.logFile('kafka'),
    signal: dev.lifetime.signal,
  });
  dev.record.update({ brokers });
  await dev.supervisor.start(launch);
  return brokers;
}

async function startPostgres(dev: Dev, bin: string, port: number): Promise<string> {
  const directory = dev.directory.database('kafka');
  await removeUnfinished(join(directory, 'data'));
  const logFile = dev.directory.logFile('postgres');
  const { launch, url } = await preparePostgres(bin, { directory, port, logFile, signal: dev.lifetime.signal });
  dev.record.update({ databaseUrl: url });
  await dev.supervisor.start(launch);
  return url;
}

async function startServices(dev: Dev, brokers: string[], apiSecrets: object): Promise<void> {
  const { bind, port, nodeTimeout, collectAfter, snapshotEvery, region, authoritativeRegion, peer } = dev.flags;
  const shared = { 'kafka-brokers': brokers.join(), region, 'authoritative-region': authoritativeRegion };
  const start = (name: string, flags = {}, variables = {}): Promise<void> =>
    startDroverChild(dev, { name, command: name, flags: { ...shared, ...flags }, variables });
  await Promise.all([
    // Not flags: anyone can read a command line.
    start('api', { bind, port, peer: peer?.map((pair) => pair.join('=')) }, apiSecrets),
    start('reconciler', {
      'node-timeout': `${nodeTimeout}ms`,
      'collect-after': `${collectAfter}ms`,
      'snapshot-every': snapshotEvery,
    }),
    start('drainer'),
    start(
      'provisioner',
      {
        address: apiUrl(dev.flags),
        'process-dir': dev.directory.members,
        'create-script': dev.flags.createScript,
        'list-script': dev.flags.listScript,
        'delete-script': dev.flags.deleteScript,
        'script-timeout': `${dev.flags.scriptTimeout}ms`,
      },
      driverVariablesOf(dev.flags),
    ),
  ]);
}

function aclVariablesOf({ flags, access }: Dev): Record<string, string | undefined> {
  return {
    DROVER_ACL: String(flags.acl ?? false),
    DROVER_ACL_RESET_INDEX: flags.aclResetIndex?.toString(),
    DROVER_INBOX_POLICY: flags.inboxPolicy,
    DROVER_REPLICATION_TOKEN_FILE: flags.replicationTokenFile,
    [REPLICATION_VARIABLE]: flags.replicationTokenFile ? undefined : access.replicationToken?.(),
    [JOIN_VARIABLE]: access.joinToken,
  };
}

/** Starts Kafka and Postgres, then each service as a process, and the local nodes. */
export async function startKafkaStack(dev: Dev): Promise<void> {
  const { lifetime, record, say } = dev;
  const keys = devVariablesKeys(dev);
  if (dev.listener.tls) lifetime.onReload(() => dev.supervisor.signal('api', 'SIGHUP'));
  const postgresBin = findPostgres();
  const ports = await choosePorts(dev);
  const programs = await findKafka({ signal: lifetime.signal, say });
  record.update({ ports: { ...record.state.ports, ...ports } });

  const servers = [startKafka(dev, programs, ports), startPostgres(dev, postgresBin, ports.postgres)] as const;
  // When one fails, the other is cut short and awaited, so that no initdb or format outlives dev.
  await Promise.all(servers.map((server) => server.catch((error: unknown) => lifetime.end(error))));
  const [brokers, databaseUrl] = await Promise.all(servers);
  const keyVariables = keys?.file
    ? { DROVER_VARIABLES_KEY_FILE: keys.file }
    : { [KEY_VARIABLE]: keys?.read().join('\n') };
  const apiSecrets = {
    DROVER_DATABASE_URL: databaseUrl,
    ...keyVariables,
    ...aclVariablesOf(dev),
    ...listenerVariablesOf(dev.flags),
  };
  await Promise.all([startServices(dev, brokers, apiSecrets), startLocalNodes(dev)]);
}
