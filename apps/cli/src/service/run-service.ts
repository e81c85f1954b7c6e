import type { Logger } from 'pino';
import type { ProcessFlags } from '../flags/shared.js';
import { serveHealth } from './health.js';
import { Lifetime, reportToDev } from './lifetime.js';

export interface ServiceFlags extends ProcessFlags {
  readonly healthPort?: number;
}

/** Runs one service as this process, until a signal or its failure, which is thrown. */
export async function runService(
  name: string,
  { bind, healthPort, logLevel }: ServiceFlags,
  start: (lifetime: Lifetime, logger: Logger) => Promise<void>,
): Promise<void> {
  const lifetime = Lifetime.ofProcess();
  const { default: pino } = await import('pino');
  const logger = pino({ name, level: logLevel }, pino.destination({ sync: true }));
  let started = false;
  if (healthPort) await serveHealth(bind, healthPort, () => started && !lifetime.signal.aborted);

  start(lifetime, logger)
    .then(() => {
      started = true;
      logger.info(`${name} is up`);
      return reportToDev({ type: 'ready' });
    })
    .catch((error: unknown) => lifetime.end(error));
  await lifetime.ended;
  await lifetime.stopParts((error) => logger.warn({ err: error }, 'could not stop cleanly'));
  if (lifetime.fault) throw lifetime.fault;
}
