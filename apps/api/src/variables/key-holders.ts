import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import { decodeSignal } from '#libs/domain';
import { pause, type RegionLog } from '#libs/log';
import { LOGGER, REGION_LOG } from '../options.js';
import { Keyring } from './keyring.js';

const ANNOUNCE_EVERY_MS = 1000;
/**
 * An API is gone once this many of our own announcements have come back since its last. Counting them, and not time,
 * keeps an outage of Kafka from making the others look gone.
 */
const SILENT_ROUNDS = 4;
/** Longer than those rounds take, unless the log is away. */
const SETTLE_TIMEOUT_MS = 15_000;
const SETTLE_POLL_MS = 50;

/** Tells the region's APIs which keys this one holds, and knows which they do. Only IDs travel. */
@Injectable()
export class KeyHolders implements OnModuleInit, OnModuleDestroy {
  private readonly name = `${hostname()} (pid ${process.pid}, ${randomUUID().slice(0, 8)})`;
  private readonly others = new Map<string, { readonly keyIds: readonly string[]; readonly round: number }>();
  private readonly stopping = new AbortController();
  private round = 0;
  private lastProblem = '';

  constructor(
    @Inject(REGION_LOG) private readonly log: RegionLog,
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly keyring: Keyring,
  ) {}

  onModuleInit(): void {
    if (this.keyring.ids.length === 0) return;
    void this.repeat(() => this.listen());
    void this.repeat(() => this.announce());
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  /** Waits until every running API has had its say, which takes a few seconds after a start. False if it gave up. */
  settled(): Promise<boolean> {
    return this.until(() => this.round >= SILENT_ROUNDS);
  }

  /** Like `lacking`, but first gives the others time to notice a file that was only just changed, or to be gone. */
  async stillLacking(keyId: string): Promise<string[]> {
    const lastRound = this.round + SILENT_ROUNDS;
    await this.until(() => this.round > lastRound || this.lacking(keyId).length === 0);
    return this.lacking(keyId);
  }

  /** The running APIs that lack a key. */
  lacking(keyId: string): string[] {
    const all = [...this.others, [this.name, { keyIds: this.keyring.ids }] as const];
    return all.filter(([, { keyIds }]) => !keyIds.includes(keyId)).map(([name]) => name);
  }

  private async until(condition: () => boolean): Promise<boolean> {
    const { signal } = this.stopping;
    const deadlineMs = performance.now() + SETTLE_TIMEOUT_MS;
    while (!condition() && !signal.aborted && performance.now() < deadlineMs) await pause(SETTLE_POLL_MS, signal);
    return condition();
  }

  private async repeat(work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await work().catch((error: unknown) => this.logger.debug({ err: error }, "Cannot compare the variables' keys"));
      await pause(ANNOUNCE_EVERY_MS, signal);
    }
  }

  private async announce(): Promise<void> {
    try {
      if (this.keyring.refresh()) this.logger.info({ keyIds: this.keyring.ids }, "The variables' keys have changed");
      this.lastProblem = '';
    } catch (error) {
      const reason = String(error);
      if (reason !== this.lastProblem) this.logger.warn({ reason }, "Keeping the variables' keys as they were");
      this.lastProblem = reason;
    }
    await this.log.signal({ type: 'KeysHeld', api: this.name, keyIds: this.keyring.ids });
  }

  private async listen(): Promise<void> {
    for await (const { values } of await this.log.topics.follow('signals', 'end', this.stopping.signal)) {
      // Most signals are heartbeats, which are not worth decoding.
      for (const signal of values.filter((text) => text.includes('"KeysHeld"')).map(decodeSignal)) {
        if (signal.type === 'KeysHeld') this.hear(signal.api, signal.keyIds);
      }
    }
  }

  private hear(api: string, keyIds: readonly string[]): void {
    if (api !== this.name) return void this.others.set(api, { keyIds, round: this.round });
    this.round++;
    for (const [name, { round }] of this.others) if (this.round - round > SILENT_ROUNDS) this.others.delete(name);
  }
}
