import { setImmediate as nextTurn } from 'node:timers/promises';
import { measure } from '../topics/append-queue.js';
import { BATCH_BYTES } from '../topics/topics.js';
import { LocalTopic } from './local-topic.js';

/** Room for every command that may await an answer. A reader that is further behind gets `RecordsLost`. */
export const MEMORY_TOPIC_LIMITS = { records: 20_000, characters: 32 * 1024 * 1024 };

/** Keeps only the newest records, and nothing across a restart. */
export class MemoryTopic extends LocalTopic {
  private readonly records = new Map<number, string>();
  private characters = 0;
  private nextOffset = 0;

  get first(): number {
    return this.nextOffset - this.records.size;
  }

  get end(): number {
    return this.nextOffset;
  }

  async append(values: readonly string[]): Promise<void> {
    measure(values);
    for (const value of values) {
      this.records.set(this.nextOffset++, value);
      this.characters += value.length;
    }
    while (this.records.size > MEMORY_TOPIC_LIMITS.records || this.characters > MEMORY_TOPIC_LIMITS.characters) {
      this.dropOldest();
    }
    this.wakeReaders();
    // A caller that appends in a loop must not starve the event loop.
    await nextTurn();
  }

  async dropBefore(offset: number): Promise<void> {
    while (this.first < offset) this.dropOldest();
  }

  close(): Promise<void> {
    return this.dropBefore(this.end);
  }

  protected async read(offset: number): Promise<readonly string[]> {
    const values: string[] = [];
    let characters = 0;
    while (characters < BATCH_BYTES) {
      const value = this.records.get(offset + values.length);
      if (value === undefined) break;
      values.push(value);
      characters += value.length;
    }
    return values;
  }

  private dropOldest(): void {
    this.characters -= this.records.get(this.first)?.length ?? 0;
    this.records.delete(this.first);
  }
}
