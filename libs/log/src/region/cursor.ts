import { crc32 } from 'node:zlib';
import { DecodeError, decodeLogRecord, follow, State, type Applied, type LogRecord } from '#libs/domain';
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

  constructor(
    readonly state: State = new State(),
    /** Of the next record. */
    public offset = 0,
    /** Of the record before `offset`. It ties a snapshot to the history that it was taken from. */
    public lastChecksum = 0,
  ) {}

  /** Throws on a record that it cannot apply, and then stays before it. */
  take(text: string): Followed {
    try {
      const record = decodeLogRecord(text);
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
