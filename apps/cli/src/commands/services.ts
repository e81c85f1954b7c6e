import { hostname } from 'node:os';
import type { Command } from 'commander';
import type { KafkaAccess } from '#libs/log';
import { claimPort } from '../dev/ports.js';
import { aclFlags, aclOptionsOf, type AclFlags } from '../flags/acl.js';
import { databasePasswordFlag, withPassword, type DatabasePasswordFlags } from '../flags/database.js';
import { driverFlags } from '../flags/drivers.js';
import { Flag, withFlags } from '../flags/flag.js';
import { kafkaSecurityFlags, kafkaSecurityOf, type KafkaSecurityFlags } from '../flags/kafka.js';
import { listenerFlags, listenerOf, type ListenerFlags } from '../flags/listener.js';
import { federationOf, regionFlags, type RegionFlags } from '../flags/region.js';
import { scriptFlags, scriptsOf } from '../flags/scripts.js';
import { healthPortFlag, portFlag, processFlags, type WriterFlags, writerFlags } from '../flags/shared.js';
import { bequeathClientTls, clientTlsFlags, clientTlsOf, type ClientTlsFlags } from '../flags/tls.js';
import { apiAddresses, brokers, databaseUrl, directory, label } from '../flags/values.js';
import { variablesKeyFileFlag, variablesKeysOf, type VariablesKeyFlags } from '../flags/variables-key.js';
import { version } from '../installation.js';
import { logCommits } from '../service/command-log.js';
import type { ProviderFlags } from '../service/providers.js';
import { openLogFor } from '../service/region-log.js';
import { reloadOnHangUp } from '../service/reload.js';
import { replicaService, writerGauge } from '../service/replica-service.js';
import { runService, type ServiceFlags } from '../service/run-service.js';

interface KafkaFlags extends ServiceFlags, RegionFlags, KafkaSecurityFlags {
  readonly kafkaBrokers: string[];
}

interface ApiFlags extends KafkaFlags, AclFlags, ListenerFlags, DatabasePasswordFlags, VariablesKeyFlags {
  readonly port: number;
  readonly databaseUrl: string;
}

const kafkaFlags = [
  new Flag('--kafka-brokers <host:port,...>', 'the Kafka brokers', brokers, { required: true }),
  ...kafkaSecurityFlags,
];

function sourceOf(flags: KafkaFlags): KafkaAccess & { readonly region: string } {
  return { brokers: flags.kafkaBrokers, security: kafkaSecurityOf(flags), region: flags.region };
}

function runApi(flags: ApiFlags): Promise<void> {
  const listener = listenerOf(flags);
  const source = sourceOf(flags);
  const database = { url: withPassword(flags.databaseUrl, flags) };
  const federation = federationOf(flags);
  const access = aclOptionsOf(flags);
  const variablesKeys = variablesKeysOf(flags)?.read;
  return runService('api', flags, async (lifetime, logger) => {
    const { port } = flags;
    reloadOnHangUp(lifetime, listener.tls?.files, logger);
    await claimPort(listener.host, port, '--port');
    const { checkDatabaseAccess } = await import('#libs/projections');
    const [log] = await Promise.all([openLogFor(lifetime, source, logger), checkDatabaseAccess(database.url)]);
    const { openKafkaMailbox } = await import('#libs/log');
    const mailbox = await openKafkaMailbox({ ...source, logger });
    const { startApi } = await import('#apps/api');
    const settings = { ...listener, port, database, ...access, ...federation, variablesKeys };
    const api = await startApi({ log, mailbox, ...settings, version, logger });
    lifetime.keep(api);
    return api.server;
  });
}

function runReconciler(flags: KafkaFlags & WriterFlags & { instance?: string }): Promise<void> {
  return runService('reconciler', flags, async (lifetime, logger) => {
    const {
      instance = hostname(),
      authoritativeRegion,
      nodeTimeout: nodeTimeoutMs,
      collectAfter: collectAfterMs,
    } = flags;
    const source = { ...sourceOf(flags), snapshotEveryCommits: flags.snapshotEvery };
    const log = await openLogFor(lifetime, source, logger);
    logCommits(log, instance, logger);
    const { startReconciler } = await import('#apps/reconciler');
    lifetime.keep(await startReconciler({ log, instance, authoritativeRegion, nodeTimeoutMs, collectAfterMs, logger }));
    return replicaService(log, [writerGauge(log, instance)]);
  });
}

function runDrainer(flags: KafkaFlags): Promise<void> {
  return runService('drainer', flags, async (lifetime, logger) => {
    const log = await openLogFor(lifetime, sourceOf(flags), logger);
    const { startDrainer } = await import('#apps/drainer');
    lifetime.keep(await startDrainer({ log, logger }));
    return replicaService(log);
  });
}

function runProvisioner(flags: KafkaFlags & ProviderFlags & ClientTlsFlags): Promise<void> {
  if ((scriptsOf(flags) ?? flags.processDir) && !flags.address) {
    throw new Error('A provider needs to know where its members join. Give --address or set DROVER_ADDRESS.');
  }
  // Bad files fail here, and not in each member.
  clientTlsOf(flags, flags.address ?? []);
  bequeathClientTls(flags);
  const source = sourceOf(flags);
  return runService('provisioner', flags, async (lifetime, logger) => {
    const { openProvidersFor } = await import('../service/providers.js');
    const providers = await openProvidersFor(lifetime, flags);
    const log = await openLogFor(lifetime, source, logger);
    const { startProvisioner } = await import('#apps/provisioner');
    lifetime.keep(await startProvisioner({ log, providers, logger }));
    return replicaService(log);
  });
}

export function addServiceCommands(program: Command): void {
  withFlags(program.command('api').description('serve the HTTP API and the agents'), [
    ...kafkaFlags,
    new Flag('--database-url <url>', 'the Postgres database', databaseUrl, { required: true, secret: true }),
    databasePasswordFlag,
    portFlag,
    ...listenerFlags,
    ...aclFlags,
    variablesKeyFileFlag,
    new Flag('--create-variables-key', 'make that file, with a random key, if it does not exist'),
    ...regionFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runApi);

  withFlags(program.command('reconciler').description("run the region's writer, or a standby"), [
    ...kafkaFlags,
    new Flag('--instance <name>', 'a name that no other reconciler has; the host name unless given', label),
    ...regionFlags,
    ...writerFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runReconciler);

  withFlags(program.command('drainer').description('pace drains'), [
    ...kafkaFlags,
    ...regionFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runDrainer);

  withFlags(program.command('provisioner').description("make and delete the machines of the region's fleet"), [
    ...kafkaFlags,
    new Flag('--address <url>', "the API, for members to join after the spec's addresses", apiAddresses, {
      repeatable: true,
    }),
    new Flag('--process-dir <directory>', 'enable the process provider, and keep its members here', directory),
    ...clientTlsFlags,
    ...scriptFlags,
    ...driverFlags,
    ...regionFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runProvisioner);
}
