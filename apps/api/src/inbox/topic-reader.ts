import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { pause, type Mailbox } from '#libs/log';
import { OPTIONS, type ApiOptions } from '../options.js';
import { Clerk } from './clerk.js';
import { Lease } from './lease.js';
import { Reading } from './reading.js';

const RETRY_MS = 500;
/** How long a clean stop waits for receipts that are on their way. */
const STOP_PATIENCE_MS = 2000;

/** Reads the inbox topic, where there is one, for as long as this instance holds the lease. */
@Injectable()
export class TopicReader implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly stopping = new AbortController();
  private reading = Promise.resolve();

  constructor(
    @Inject(OPTIONS) private readonly options: ApiOptions,
    private readonly clerk: Clerk,
  ) {}

  onApplicationBootstrap(): void {
    const { log, mailbox, logger } = this.options;
    if (!mailbox) return;
    const onHeld = (held: AbortSignal): void => {
      this.reading = this.reading.then(() => this.read(mailbox, held));
    };
    void new Lease(log, logger, onHeld).run(this.stopping.signal);
    void log.failed.then(() => this.stopping.abort());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    const stopped = new AbortController();
    await Promise.race([this.reading, pause(STOP_PATIENCE_MS, stopped.signal)]);
    stopped.abort();
    this.options.mailbox?.close();
  }

  private async read(mailbox: Mailbox, held: AbortSignal): Promise<void> {
    const { log, logger } = this.options;
    // Each fault is told once, however often it is met.
    let told: string | null = 'starting';
    const onProgress = (): void => {
      if (told !== null) logger.info('Reading the inbox');
      told = null;
    };
    while (!held.aborted) {
      try {
        await (await Reading.begin({ log, mailbox, clerk: this.clerk, logger }, held)).run(onProgress);
      } catch (error) {
        if (held.aborted) return;
        const reason = String(error);
        if (reason !== told) logger.warn({ reason }, 'Cannot read the inbox; trying again');
        told = reason;
        await pause(RETRY_MS, held);
      }
    }
  }
}
