import { hostname } from 'node:os';
import type { Logger } from 'pino';
import type { KafkaAccess, RegionLog } from '#libs/log';
import { logCommands } from './command-log.js';
import type { Lifetime } from './lifetime.js';

export type LogSource = (KafkaAccess | { directory: string }) & {
  region: string;
  snapshotEveryCommits?: number;
};

/** Opens the region's log, on Kafka or in a directory, for as long as `lifetime` lasts. */
export async function openLogFor(lifetime: Lifetime, source: LogSource, logger: Logger): Promise<RegionLog> {
  const { openFileTopics, openKafkaTopics, openRegionLog } = await import('#libs/log');
  const topics =
    'brokers' in source ? await openKafkaTopics({ ...source, logger }) : await openFileTopics(source.directory, logger);
  const log = await openRegionLog(topics, {
    region: source.region,
    logger,
    service: `${String(logger.bindings().name)} on ${hostname()} (pid ${process.pid})`,
    snapshotEveryCommits: source.snapshotEveryCommits,
  });
  lifetime.keep({ failed: log.failed, stop: () => log.close() });
  logCommands(log, logger);
  return log;
}
