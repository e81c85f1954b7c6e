export type MailboxTopic = 'inbox' | 'receipts';

/** One record of the inbox, as its producer wrote it. */
export interface Letter {
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  /** By lower-case name. Of two with one name, the later counts. */
  readonly headers: ReadonlyMap<string, Buffer>;
  /** Set if it stands for records that could not be read, from this offset on: why not. */
  readonly unreadable?: string;
}

/** A stretch of one partition. It lacks transaction markers and aborted records, so it may have gaps, or be empty. */
export interface Parcel {
  readonly partition: number;
  readonly letters: readonly Letter[];
  /** The offset after the stretch. */
  readonly next: number;
  /** Nothing came, because a transaction that began at `next` is still open. */
  readonly isHeldUp?: boolean;
}

/** The inbox topic at one moment. */
export interface Survey {
  /** Changes when the topic is made again. Empty where the broker gives topics no id. */
  readonly topicId: string;
  readonly partitions: readonly { readonly first: number; readonly end: number }[];
}

export interface Reply {
  readonly key: string;
  readonly value: string;
}

/** A region's two topics for outsiders. Nothing here tries again: after a fault, start over from a survey. */
export interface Mailbox {
  /** Makes either topic if it is missing. */
  provision(): Promise<void>;

  survey(): Promise<Survey>;

  /**
   * Committed records, from one offset for each partition, until `signal` aborts. Throws when the topic is no longer
   * the one that was surveyed, has gained a partition, or no longer holds the next offset.
   */
  read(survey: Survey, from: readonly number[], signal: AbortSignal): AsyncIterable<Parcel>;

  /** Appends CloudEvents to the receipts, the last of them with `bookmark`. A failure may leave any leading part. */
  publish(replies: readonly Reply[], bookmark: string): Promise<void>;

  /** Null if the latest receipts have none. */
  lastBookmark(): Promise<string | null>;

  close(): void;
}
