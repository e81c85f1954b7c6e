import { hostname } from 'node:os';
import type { Command } from 'commander';
import { claimPort } from '../dev/ports.js';
import { Flag, withFlags } from '../flags/flag.js';
import { healthPortFlag, portFlag, processFlags, type WriterFlags, writerFlags } from '../flags/shared.js';
import { brokers, databaseUrl, label } from '../flags/values.js';
import { version } from '../installation.js';
import { openLogFor } from '../service/region-log.js';
import { runService, type ServiceFlags } from '../service/run-service.js';

interface KafkaFlags extends ServiceFlags {
  readonly kafkaBrokers: string[];
}

const brokersFlag = new Flag('--kafka-brokers <host:port,...>', 'the Kafka brokers', brokers, { required: true });

function runApi(flags: KafkaFlags & { port: number; databaseUrl: string }): Promise<void> {
  return runService('api', flags, async (lifetime, logger) => {
    const { bind: host, port } = flags;
    await claimPort(host, port, '--port');
    const log = await openLogFor(lifetime, { brokers: flags.kafkaBrokers }, logger);
    const { startApi } = await import('#apps/api');
    lifetime.keep(await startApi({ log, host, port, database: { url: flags.databaseUrl }, version, logger }));
  });
}

function runReconciler(flags: KafkaFlags & WriterFlags & { instance?: string }): Promise<void> {
  return runService('reconciler', flags, async (lifetime, logger) => {
    const { instance = hostname(), nodeTimeout: nodeTimeoutMs, collectAfter: collectAfterMs } = flags;
    const source = { brokers: flags.kafkaBrokers, snapshotEveryCommits: flags.snapshotEvery };
    const log = await openLogFor(lifetime, source, logger);
    const { startReconciler } = await import('#apps/reconciler');
    lifetime.keep(await startReconciler({ log, instance, nodeTimeoutMs, collectAfterMs, logger }));
  });
}

function runDrainer(flags: KafkaFlags): Promise<void> {
  return runService('drainer', flags, async (lifetime, logger) => {
    const log = await openLogFor(lifetime, { brokers: flags.kafkaBrokers }, logger);
    const { startDrainer } = await import('#apps/drainer');
    lifetime.keep(await startDrainer({ log, logger }));
  });
}

export function addServiceCommands(program: Command): void {
  withFlags(program.command('api').description('serve the HTTP API and the agents'), [
    brokersFlag,
    new Flag('--database-url <url>', 'the Postgres database', databaseUrl, { required: true, secret: true }),
    portFlag,
    ...processFlags,
  ]).action(runApi);

  withFlags(program.command('reconciler').description("run the region's writer, or a standby"), [
    brokersFlag,
    new Flag('--instance <name>', 'a name that no other reconciler has; the host name unless given', label),
    ...writerFlags,
    healthPortFlag,
    ...processFlags,
  ]).action(runReconciler);

  withFlags(program.command('drainer').description('pace drains'), [
    brokersFlag,
    healthPortFlag,
    ...processFlags,
  ]).action(runDrainer);
}
