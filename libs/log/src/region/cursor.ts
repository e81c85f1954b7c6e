import { crc32 } from 'node:zlib';
import { DecodeError, decodeLogRecord, follow, State, type Applied, type Current, type LogRecord } from '#libs/domain';
import { asError } from '../errors.js';

/** What became of one record of `events`. */
export interface Followed {
  /** Null unless the record is a commit that counts. */
  readonly applied: Applied | null;
  readonly record: LogRecord;
}

/** A state, and the place in `events` up to which it has been built. */
export class Cursor {
  /** How much log it has taken since it was made. */
  bytesTaken = 0;
  private readonly expected = new Map<string, Current<LogRecord>>();

  constructor(
    readonly state: State = new State(),
    /** Of the next record. */
    public offset = 0,
    /** Of the record before `offset`. It ties a snapshot to the history that it was taken from. */
    public lastChecksum = 0,
  ) {}

  /** Saves decoding a record that this process has decoded already, and is about to append. */
  expect(text: string, record: Current<LogRecord>): void {
    this.expected.set(text, record);
  }

  /** Throws on a record that it cannot apply, and then stays before it. */
  take(text: string): Followed {
    try {
      const record = (this.expected.size > 0 && this.expected.get(text)) || decodeLogRecord(text);
      // Only a takeover keeps an expected record from coming.
      if (record.type === 'takeover') this.expected.clear();
      else if (this.expected.size > 0) this.expected.delete(text);
      const applied = follow(this.state, record);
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
