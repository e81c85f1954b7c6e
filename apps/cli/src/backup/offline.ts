// Opens what a cluster keeps, without its services.
import pino from 'pino';
import { lockDirectory } from '#libs/lock';
import { openFileTopics, openKafkaTopics, type KafkaAccess, type Topics } from '#libs/log';
import type { DatabaseLocation } from '#libs/projections';
import type { Launch } from '../dev/child.js';
import type { DataDirectory, Stack } from '../dev/data-directory.js';
import { findKafka } from '../dev/kafka-programs.js';
import { prepareKafka } from '../dev/kafka.js';
import { freePort } from '../dev/ports.js';
import { findPostgres } from '../dev/postgres-programs.js';
import { preparePostgres } from '../dev/postgres.js';
import { isAlive } from '../dev/process-identity.js';
import { DevRecord } from '../dev/record.js';
import { Supervisor } from '../dev/supervisor.js';
import type { KafkaSecurityFlags } from '../flags/kafka.js';
import { Lifetime } from '../service/lifetime.js';
import { say } from './archive-file.js';

export interface StoreFlags extends KafkaSecurityFlags {
  readonly dataDir?: string;
  readonly kafka?: boolean;
  readonly kafkaBrokers?: string[];
  readonly region?: string;
}

/** Someone is waiting at a terminal, and a wrong address is likelier than a slow start. */
const BROKER_WAIT_MS = 30_000;

export class Offline {
  readonly logger = pino({ level: 'warn', base: null }, pino.destination({ dest: 2, sync: true }));
  private readonly lifetime = Lifetime.ofProcess();
  readonly signal = this.lifetime.signal;
  private readonly closers: (() => Promise<void>)[] = [];
  private record: DevRecord | undefined;

  /** Closes whatever `work` opened, last first. */
  static async run<Value>(work: (offline: Offline) => Promise<Value>): Promise<Value> {
    const offline = new Offline();
    try {
      return await work(offline);
    } catch (error) {
      throw (
        offline.lifetime.fault ?? (offline.signal.aborted ? new Error('Interrupted. Run it again to finish.') : error)
      );
    } finally {
      offline.lifetime.end();
      for (const close of offline.closers)
        await close().catch((err: unknown) => offline.logger.warn({ err }, 'Could not close'));
    }
  }

  atEnd(close: () => Promise<void>): void {
    this.closers.unshift(close);
  }

  async lock(directory: DataDirectory): Promise<void> {
    this.atEnd(await lockDirectory(directory.path));
    this.record = new DevRecord(directory.path, say);
    const { kafka, postgres } = this.record.state.processes;
    if ([kafka, postgres].some((server) => server && isAlive(server))) {
      throw new Error(
        `Servers of an earlier run still use ${directory.path}. End them with \`drover dev --stop-leftovers\`.`,
      );
    }
  }

  async topicsAt(access: KafkaAccess, region: string): Promise<Topics> {
    const { logger, signal } = this;
    return this.closing(await openKafkaTopics({ ...access, region, logger, signal, waitMs: BROKER_WAIT_MS }));
  }

  /** For the Kafka stack, this runs the directory's own broker. */
  async topicsIn(directory: DataDirectory, stack: Stack, region: string): Promise<Topics> {
    if (stack === 'embedded') return this.closing(await openFileTopics(directory.history(stack), this.logger));
    const { signal } = this;
    const { launch, brokers } = await prepareKafka(await findKafka({ signal, say }), {
      directory: directory.history(stack),
      port: await freePort(),
      controllerPort: await freePort(),
      logFile: directory.logFile('kafka'),
      signal,
    });
    await this.serve(launch);
    return this.topicsAt({ brokers }, region);
  }

  async databaseIn(directory: DataDirectory, stack: Stack): Promise<DatabaseLocation> {
    if (stack === 'embedded') return { directory: directory.database(stack) };
    const { launch, url } = await preparePostgres(findPostgres(), {
      directory: directory.database(stack),
      port: await freePort(),
      logFile: directory.logFile('postgres'),
      signal: this.signal,
    });
    await this.serve(launch);
    return { url };
  }

  private closing(topics: Topics): Topics {
    this.atEnd(() => topics.close());
    return topics;
  }

  /** It is recorded as dev's own servers are, so that dev ends it if this process is killed. */
  private async serve(launch: Launch): Promise<void> {
    const { lifetime, record } = this;
    const supervisor = new Supervisor({ lifetime, say, onPid: (name, pid) => record?.setProcess(name, pid) });
    this.atEnd(() => supervisor.stop([launch.name]).then(() => record?.setProcess(launch.name, undefined)));
    await supervisor.start(launch);
  }
}
