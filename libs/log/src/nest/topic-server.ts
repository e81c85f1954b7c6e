import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import type { Logger } from 'pino';
import { lastValueFrom } from 'rxjs';
import { decodeRequest, decodeSignal } from '#libs/domain';
import { asError, LogUnavailable, RecordsLost } from '../errors.js';
import type { Followed } from '../region/cursor.js';
import type { RegionLog } from '../region/region-log.js';
import type { Batch } from '../topics/topics.js';
import { deferred, pause } from '../waiting.js';

const DECODERS = { commands: decodeRequest, signals: decodeSignal };
type Passing = keyof typeof DECODERS;

/** The replica waits for nobody, so a handler that is this far behind is stuck. */
const MAX_UNDELIVERED_RECORDS = 100_000;
const RESUBSCRIBE_MS = 1_000;

/**
 * Hands whole batches to `@EventPattern` handlers, one batch at a time for each pattern:
 * - `commands`: `Current<Request>[]`, from the topic's end;
 * - `signals`: `Current<Signal>[]`, from the topic's end;
 * - `records`: `Followed[]`, which the replica has already applied.
 */
export class TopicServer extends Server implements CustomTransportStrategy {
  override readonly propagatesEventHandlerErrors = true;
  private readonly closing = new AbortController();
  private readonly failure = deferred<Error>();
  /** Resolves if deliveries have had to stop, as when a `records` handler throws. */
  readonly failed = this.failure.promise;

  constructor(
    private readonly log: RegionLog,
    private readonly pino: Logger,
  ) {
    super();
  }

  /** Calls back once every subscription is live. */
  listen(callback: (error?: unknown) => void): void {
    this.subscribe().then(() => callback(), callback);
  }

  close(): void {
    this.closing.abort();
  }

  on(): never {
    throw new Error('TopicServer has no events of its own. Use its `failed` promise.');
  }

  unwrap<T>(): T {
    return this.log as T;
  }

  private async subscribe(): Promise<void> {
    const patterns = [...this.messageHandlers.keys()];
    const unknown = patterns.find((pattern) => pattern !== 'records' && !Object.hasOwn(DECODERS, pattern));
    if (unknown !== undefined) throw new Error(`No topic feeds the pattern "${unknown}".`);
    if (patterns.includes('records')) this.relayRecords();
    for (const topic of ['commands', 'signals'] as const) {
      if (!patterns.includes(topic)) continue;
      const batches = await this.followFromEnd(topic);
      this.relay(topic, batches).catch((error: unknown) => this.fail(asError(error)));
    }
  }

  private relayRecords(): void {
    const { signal } = this.closing;
    let undelivered: Followed[] = [];
    let delivering = false;
    const drain = async (): Promise<void> => {
      while (undelivered.length > 0 && !signal.aborted) {
        const batch = undelivered;
        undelivered = [];
        await this.deliver('records', batch);
      }
      delivering = false;
    };
    const stopListening = this.log.onRecord((applied, record) => {
      if (undelivered.push({ applied, record }) > MAX_UNDELIVERED_RECORDS) {
        this.fail(new Error(`The handler of records is more than ${MAX_UNDELIVERED_RECORDS} behind the replica.`));
      }
      if (delivering) return;
      delivering = true;
      // The replica applies a batch without yielding, so this runs at that batch's end.
      queueMicrotask(() => void drain().catch((error: unknown) => this.fail(asError(error))));
    });
    signal.addEventListener('abort', stopListening);
  }

  /** Waits out an outage. Null once the server has closed. */
  private async followFromEnd(topic: Passing): Promise<AsyncIterable<Batch> | null> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      try {
        return await this.log.topics.follow(topic, 'end', signal);
      } catch (error) {
        if (!(error instanceof LogUnavailable)) throw error;
        this.pino.warn({ topic, reason: error.message }, 'Cannot follow a topic yet');
        await pause(RESUBSCRIBE_MS, signal);
      }
    }
    return null;
  }

  /** These topics are not history, and their senders repeat themselves, so a loss is logged and lived with. */
  private async relay(topic: Passing, first: AsyncIterable<Batch> | null): Promise<void> {
    for (let batches = first; batches; batches = await this.followFromEnd(topic)) {
      try {
        for await (const batch of batches) await this.deliverDecoded(topic, batch);
        return;
      } catch (error) {
        if (!(error instanceof RecordsLost)) throw error;
        this.pino.warn({ topic, reason: error.message }, 'Missed some messages, and going on from the newest');
      }
    }
  }

  private async deliverDecoded(topic: Passing, { offset, values }: Batch): Promise<void> {
    const messages: unknown[] = [];
    for (const [at, value] of values.entries()) {
      try {
        messages.push(DECODERS[topic](value));
      } catch (error) {
        this.pino.warn(
          { topic, offset: offset + at, reason: asError(error).message },
          'Dropping an unreadable message',
        );
      }
    }
    if (messages.length === 0) return;
    await this.deliver(topic, messages).catch((err: unknown) => this.pino.error({ topic, err }, 'A handler failed'));
  }

  private async deliver(pattern: string, batch: readonly unknown[]): Promise<void> {
    const result: unknown = await this.getHandlerByPattern(pattern)?.(batch);
    // Nest reports a handler's exception as a failing Observable, not as a rejection.
    await lastValueFrom(this.transformToObservable(result), { defaultValue: undefined });
  }

  private fail(error: Error): void {
    if (!this.closing.signal.aborted) this.failure.resolve(error);
    this.close();
  }
}
