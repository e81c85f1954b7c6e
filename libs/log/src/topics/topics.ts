import { MAX_COMMIT_BYTES } from '#libs/domain';

export const TOPIC_NAMES = ['events', 'snapshots', 'commands', 'signals', 'relay'] as const;
export type TopicName = (typeof TOPIC_NAMES)[number];

/** The largest value, as UTF-8, that any topic takes. */
export const MAX_RECORD_BYTES = MAX_COMMIT_BYTES;

/** About how much a reader is handed at once. A larger record comes whole. */
export const BATCH_BYTES = 1024 * 1024;

/** One or more consecutive records. */
export interface Batch {
  /** Of the first value. */
  readonly offset: number;
  readonly values: readonly string[];
}

/** A region's topics. Each is one sequence of records, whose offsets count from 0 with no gaps. */
export interface Topics {
  /** Why the last append to `events` failed, if it did, where every writer is in this process. */
  readonly writeFailure?: string;

  /** No other process can have them open. */
  readonly singleProcess?: true;

  /** Appends in order, and resolves once durable. After a failure, any leading part may have been appended. */
  append(topic: TopicName, values: readonly string[]): Promise<void>;

  /** Of the oldest record that is kept. */
  firstOffset(topic: TopicName): Promise<number>;

  /** The offset that the next record will get. */
  endOffset(topic: TopicName): Promise<number>;

  /**
   * Resolves once its place is fixed, so it misses nothing that is appended afterwards. It reads only as fast as it
   * is iterated, waits out outages, and ends when `signal` aborts or the topics close. It never jumps: where the
   * next record is gone, it throws `RecordsLost`.
   */
  follow(topic: TopicName, from: number | 'end', signal?: AbortSignal): Promise<AsyncIterable<Batch>>;

  /** Drops the records before `offset`, which is at most the end. */
  dropBefore(topic: TopicName, offset: number): Promise<void>;

  close(): Promise<void>;
}
