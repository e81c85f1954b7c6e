import { crc32 } from 'node:zlib';
import {
  DecodeError,
  decodeLogRecord,
  follow,
  State,
  type Applied,
  type Change,
  type Current,
  type LogRecord,
} from '#libs/domain';
import { asError } from '../errors.js';

/** What became of one record of `events`. */
export interface Followed {
  /** Null unless the record is a commit that counts. */
  readonly applied: Applied | null;
  readonly record: LogRecord;
}

/** A commit that this process has made, and what it did to the writer's own state. */
export interface Known {
  readonly record: Current<LogRecord>;
  readonly changes: readonly Change[];
}

/** A state, and the place in `events` up to which it has been built. */
export class Cursor {
  /** How much log it has taken since it was made. */
  bytesTaken = 0;
  private readonly expected = new Map<string, Known>();

  constructor(
    readonly state: State = new State(),
    /** Of the next record. */
    public offset = 0,
    /** Of the record before `offset`. It ties a snapshot to the history that it was taken from. */
    public lastChecksum = 0,
  ) {}

  /** For a record that this process is about to append. If that counts, all before it were this writer's too. */
  expect(text: string, known: Known): void {
    this.expected.set(text, known);
  }

  /** Throws on a record that it cannot apply, and then stays before it. */
  take(text: string): Followed {
    try {
      const known = this.expected.size > 0 ? this.expected.get(text) : undefined;
      const record = known?.record ?? decodeLogRecord(text);
      // Only a takeover keeps an expected record from coming.
      if (record.type === 'takeover') this.expected.clear();
      else if (known) this.expected.delete(text);
      const applied = follow(this.state, record, known?.changes);
      this.offset++;
      this.lastChecksum = crc32(text);
      this.bytesTaken += Buffer.byteLength(text);
      return { applied, record };
    } catch (error) {
      const message = `Cannot read the record at offset ${this.offset} of the events topic: ${asError(error).message}`;
      throw new DecodeError(message, { cause: error });
    }
  }
}
