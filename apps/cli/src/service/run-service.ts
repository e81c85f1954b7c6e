import type { Logger } from 'pino';
import type { Metrics } from '#libs/metrics';
import type { ProcessFlags } from '../flags/shared.js';
import { compileForBursts } from './compiler.js';
import { Lifetime, reportToDev } from './lifetime.js';

export interface ServiceFlags extends ProcessFlags {
  readonly healthPort?: number;
}

/** What a process asks of the service that it has started. */
export interface Service {
  /** Throws why it cannot do its work just now. */
  assertReady(): Promise<void> | void;
  measure(metrics: Metrics): void;
  /** Runs when it is told to stop, before anything is stopped, and sets its own limit. */
  beforeStop?(): Promise<void>;
}

/** Runs one service as this process, until a signal or its failure, which is thrown. */
export async function runService(
  name: string,
  { bind, healthPort, logLevel }: ServiceFlags,
  start: (lifetime: Lifetime, logger: Logger) => Promise<Service>,
): Promise<void> {
  compileForBursts();
  const lifetime = Lifetime.ofProcess();
  const { default: pino } = await import('pino');
  const { logDestination } = await import('./log-destination.js');
  const logger = pino({ name, level: logLevel }, logDestination(process.stdout.fd));
  const health = healthPort
    ? await (await import('./health.js')).Health.serve(bind, healthPort, lifetime.signal)
    : null;
  let started: Service | undefined;

  start(lifetime, logger)
    .then((service) => {
      started = service;
      health?.watch(service);
      logger.info(`${name} is up`);
      return reportToDev({ type: 'ready' });
    })
    .catch((error: unknown) => lifetime.end(error));
  await lifetime.ended;
  const warn = (error: unknown): void => logger.warn({ err: error }, 'could not stop cleanly');
  if (!lifetime.fault) await started?.beforeStop?.().catch(warn);
  await lifetime.stopParts(warn);
  if (lifetime.fault) throw lifetime.fault;
}
