import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeWhole } from '#libs/durable';
import { LogDamaged } from '../errors.js';
import { BATCH_BYTES } from '../topics/topics.js';
import {
  checkFrame,
  decodeSegmentHeader,
  encodeSegmentHeader,
  FORMAT_VERSION,
  FRAME_HEADER_BYTES,
  isTornTail,
  SEGMENT_HEADER_BYTES,
} from './format.js';

/** A seek reads at most about this much before the record that it wants. */
const MARK_EVERY_BYTES = 64 * 1024;

interface Mark {
  readonly offset: number;
  readonly position: number;
}

export function segmentPath(directory: string, baseOffset: number): string {
  return join(directory, `${String(baseOffset).padStart(20, '0')}.segment`);
}

export function baseOffsetOf(fileName: string): number | null {
  return /^\d{20}\.segment$/.test(fileName) ? parseInt(fileName, 10) : null;
}

/** One file of consecutive records, and where in it they lie. It knows only of records that are durable. */
export class Segment {
  readonly path: string;
  sizeBytes = SEGMENT_HEADER_BYTES;
  endOffset: number;
  private readonly marks: Mark[] = [];

  private constructor(
    directory: string,
    readonly baseOffset: number,
  ) {
    this.path = segmentPath(directory, baseOffset);
    this.endOffset = baseOffset;
  }

  static async create(directory: string, baseOffset: number): Promise<Segment> {
    const segment = new Segment(directory, baseOffset);
    await writeWhole(segment.path, encodeSegmentHeader(baseOffset));
    return segment;
  }

  /** Checks every record, and changes nothing. Only the last segment, which has no `nextBase`, may end torn. */
  static async scan(directory: string, baseOffset: number, nextBase: number | undefined): Promise<Segment> {
    const segment = new Segment(directory, baseOffset);
    const bytes = await readFile(segment.path);
    segment.checkHeader(bytes);
    while (segment.sizeBytes < bytes.length) {
      const { sizeBytes: position, endOffset } = segment;
      const end = checkFrame(bytes, position);
      if (typeof end === 'number') segment.add(end - position);
      else if (nextBase === undefined && isTornTail(bytes, position)) break;
      else throw segment.damage(position, `the record at offset ${endOffset} ${end}`);
    }
    if (nextBase !== undefined && segment.endOffset !== nextBase) {
      throw segment.damage(bytes.length, `it ends at offset ${segment.endOffset}, and the next begins at ${nextBase}`);
    }
    return segment;
  }

  /** Takes note of the next frame in the file. */
  add(frameBytes: number): void {
    const latest = this.marks.at(-1);
    if (!latest || this.sizeBytes - latest.position >= MARK_EVERY_BYTES) {
      this.marks.push({ offset: this.endOffset, position: this.sizeBytes });
    }
    this.sizeBytes += frameBytes;
    this.endOffset++;
  }

  /** A batch of records from `from`, which this segment holds. */
  async read(from: number): Promise<string[]> {
    const start = this.marks.findLast((mark) => mark.offset <= from);
    if (!start) throw new RangeError(`${this.path} does not hold offset ${from}.`);
    const stop = this.marks.find((mark) => mark.position >= start.position + BATCH_BYTES);
    const { offset: endOffset, position: endPosition } = stop ?? { offset: this.endOffset, position: this.sizeBytes };
    const bytes = await this.readBytes(start.position, endPosition - start.position);
    const values: string[] = [];
    for (let offset = start.offset, position = 0; offset < endOffset; offset++) {
      const end = checkFrame(bytes, position);
      if (typeof end !== 'number')
        throw this.damage(start.position + position, `the record at offset ${offset} ${end}`);
      if (offset >= from) values.push(bytes.toString('utf8', position + FRAME_HEADER_BYTES, end));
      position = end;
    }
    return values;
  }

  private async readBytes(position: number, length: number): Promise<Buffer> {
    const handle = await open(this.path, 'r');
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
      return buffer.subarray(0, bytesRead);
    } finally {
      await handle.close();
    }
  }

  private checkHeader(bytes: Buffer): void {
    const header = decodeSegmentHeader(bytes);
    if (!header) throw this.damage(0, 'it does not begin with the header of a segment');
    if (header.version !== FORMAT_VERSION) throw unknownFormat(this.path, header.version);
    if (header.baseOffset !== this.baseOffset) throw this.damage(0, `its header names offset ${header.baseOffset}`);
  }

  private damage(position: number, what: string): LogDamaged {
    return new LogDamaged(`${this.path} is damaged at byte ${position}: ${what}.`);
  }
}

export function unknownFormat(path: string, version: number): Error {
  return new Error(
    `${path} has format version ${version}, and this Drover knows up to ${FORMAT_VERSION}. ` +
      'Upgrade it to the release that wrote the file.',
  );
}
