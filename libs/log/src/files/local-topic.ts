import { RecordsLost } from '../errors.js';
import type { Batch, TopicName } from '../topics/topics.js';

/** A topic that lives in this process, so that a reader at its end is woken and need not poll. */
export abstract class LocalTopic {
  private readonly sleepers = new Set<() => void>();

  constructor(readonly name: TopicName) {}

  abstract get first(): number;
  abstract get end(): number;
  abstract append(values: readonly string[]): Promise<void>;
  abstract dropBefore(offset: number): Promise<void>;
  abstract close(): Promise<void>;
  /** At least one record, from an offset that the topic holds. */
  protected abstract read(offset: number): Promise<readonly string[]>;

  async *follow(from: number, signal: AbortSignal): AsyncIterable<Batch> {
    let offset = from;
    while (!signal.aborted) {
      this.requireHeld(offset);
      if (offset === this.end) {
        await this.growth(signal);
        continue;
      }
      const values = await this.read(offset).catch((error: unknown) => {
        // Its file may have been dropped in the middle of the read.
        this.requireHeld(offset);
        throw error;
      });
      if (signal.aborted) return;
      yield { offset, values };
      offset += values.length;
    }
  }

  protected wakeReaders(): void {
    for (const wake of this.sleepers) wake();
  }

  private requireHeld(offset: number): void {
    if (offset >= this.first && offset <= this.end) return;
    throw new RecordsLost(
      `The ${this.name} topic has no offset ${offset}: it begins at ${this.first} and ends at ${this.end}.`,
    );
  }

  private growth(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.sleepers.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.sleepers.add(wake);
      signal.addEventListener('abort', wake);
    });
  }
}
