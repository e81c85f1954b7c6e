import { asError, LogUnavailable } from '../errors.js';
import { deferred, type Deferred } from '../waiting.js';
import { MAX_RECORD_BYTES } from './topics.js';

/** What may wait behind a stalled disk or broker. It is above all that the senders of commands may hold. */
const MAX_QUEUED_BYTES = 256 * 1024 * 1024;

/** Throws if a value is too large for a topic. */
export function measure(values: readonly string[]): number {
  let total = 0;
  for (const value of values) {
    const bytes = Buffer.byteLength(value);
    if (bytes > MAX_RECORD_BYTES) throw new RangeError(`A record has ${bytes} bytes; the most is ${MAX_RECORD_BYTES}.`);
    total += bytes;
  }
  return total;
}

interface Group {
  readonly values: string[];
  bytes: number;
  readonly written: Deferred<void>;
}

/** Keeps one write in flight, for order. The appends that arrive meanwhile share the next one. */
export class AppendQueue {
  private next: Group | null = null;
  private writing: Promise<void> | null = null;
  private closed = false;

  constructor(private readonly write: (values: readonly string[]) => Promise<void>) {}

  async append(values: readonly string[]): Promise<void> {
    if (this.closed) throw new LogUnavailable('The log is closed.');
    if (values.length === 0) return;
    const bytes = measure(values);
    if (this.next && this.next.bytes + bytes > MAX_QUEUED_BYTES) {
      throw new LogUnavailable(`The log is too slow: ${this.next.bytes} bytes are waiting to be written.`);
    }
    const group = (this.next ??= { values: [], bytes: 0, written: deferred() });
    for (const value of values) group.values.push(value);
    group.bytes += bytes;
    this.writing ??= this.drain();
    return group.written.promise;
  }

  /** Refuses new appends, and waits for those that were taken. */
  async close(): Promise<void> {
    this.closed = true;
    await this.writing;
  }

  private async drain(): Promise<void> {
    for (let group = this.next; group; group = this.next) {
      this.next = null;
      const { resolve, reject } = group.written;
      await this.write(group.values).then(resolve, (error: unknown) => reject(asError(error)));
    }
    this.writing = null;
  }
}
