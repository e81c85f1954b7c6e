import type { Logger } from 'pino';
import { asError, RecordsLost } from '../errors.js';
import type { Batch } from '../topics/topics.js';
import { pause } from '../waiting.js';
import { isCausedBy, type Link } from './link.js';
import { FETCH_HOLD_MS, type Partition } from './partition.js';

const RETRY_MS = 250;
/** A broker may be briefly behind on which topics exist, and who leads them. A loss that lasts this long is real. */
const DOUBT_MS = 5_000;
/** And it must be seen this often, since the time may have passed in a pause of this process. */
const DOUBT_TRIES = 5;

class EndsEarly extends Error {
  override readonly name = 'EndsEarly';
}

/** Reads one topic through a link of its own. It keeps its own place, so it needs no consumer group. */
export class Follower {
  /** The record before `offset`, once known. */
  private previous: string | undefined;
  /** The connection on which the topic was last found to be the one that has been read so far. */
  private trusted: Partition | null = null;
  private inOutage = false;
  private doubt: { readonly sinceMs: number; tries: number } | null = null;

  constructor(
    private readonly link: Link<Partition>,
    private readonly topic: string,
    private offset: number,
    private readonly logger: Logger,
  ) {}

  async *batches(signal: AbortSignal): AsyncIterable<Batch> {
    const hangUp = (): void => this.link.close();
    signal.addEventListener('abort', hangUp);
    try {
      while (!signal.aborted) {
        const values = await this.next(signal);
        if (values.length === 0 || signal.aborted) continue;
        const batch = { offset: this.offset, values };
        this.offset += values.length;
        this.previous = values.at(-1);
        yield batch;
      }
    } finally {
      signal.removeEventListener('abort', hangUp);
      hangUp();
    }
  }

  private async next(signal: AbortSignal): Promise<string[]> {
    try {
      const values = await this.link.use(
        (partition) => (partition === this.trusted ? partition.fetch(this.offset) : this.resume(partition)),
        FETCH_HOLD_MS,
      );
      if (this.inOutage) this.logger.info({ topic: this.topic }, 'Reading from Kafka again');
      this.inOutage = false;
      this.doubt = null;
      return values;
    } catch (error) {
      if (signal.aborted) return [];
      this.requireRecoverable(asError(error));
      if (!this.inOutage) this.logger.warn({ topic: this.topic, reason: asError(error).message }, 'Waiting for Kafka');
      this.inOutage = true;
      await pause(RETRY_MS, signal);
      return [];
    }
  }

  /** A new connection may lead to a wiped or restored broker, so it reads the previous record again and compares. */
  private async resume(partition: Partition): Promise<string[]> {
    const { offset, topic } = this;
    const [first, end] = [await partition.offset('first'), await partition.offset('end')];
    if (offset < first) throw new RecordsLost(`${topic} has no offset ${offset}: it begins at ${first}.`);
    if (offset > end) throw new EndsEarly(`${topic} ends at offset ${end}, before ${offset}`);
    if (offset === first) {
      this.trusted = partition;
      return [];
    }
    const [previous, ...values] = await partition.fetch(offset - 1);
    if (previous === undefined) return [];
    if (previous !== (this.previous ??= previous)) {
      throw new RecordsLost(`${topic} holds another record at offset ${offset - 1} than before: it was replaced.`);
    }
    this.trusted = partition;
    return values;
  }

  private requireRecoverable(error: Error): void {
    if (error instanceof RecordsLost) throw error;
    const loss = this.lossShownBy(error);
    this.doubt = loss ? (this.doubt ?? { sinceMs: performance.now(), tries: 0 }) : null;
    if (this.doubt && ++this.doubt.tries >= DOUBT_TRIES && performance.now() - this.doubt.sinceMs > DOUBT_MS) {
      throw new RecordsLost(`${this.topic} ${loss}.`);
    }
  }

  private lossShownBy(error: Error): string | null {
    if (isCausedBy(error, 'UNKNOWN_TOPIC_OR_PARTITION')) return 'no longer exists: it was deleted, or Kafka was wiped';
    if (isCausedBy(error, EndsEarly.name)) return `has no offset ${this.offset}: it was wiped, truncated or replaced`;
    return null;
  }
}
