import { open, type FileHandle } from 'node:fs/promises';
import type { Logger } from 'pino';
import { asError } from '../errors.js';
import { encodeFrame } from './format.js';
import type { Segment } from './segment.js';

/** Appends to a topic's last segment. */
export class SegmentWriter {
  /** The file may hold bytes past its last durable record. */
  private ragged = false;

  private constructor(
    readonly segment: Segment,
    private readonly handle: FileHandle,
  ) {}

  /** Cuts a torn tail. */
  static async open(segment: Segment, logger?: Logger): Promise<SegmentWriter> {
    const writer = new SegmentWriter(segment, await open(segment.path, 'r+'));
    try {
      const tornBytes = (await writer.handle.stat()).size - segment.sizeBytes;
      if (tornBytes > 0) {
        const place = { file: segment.path, position: segment.sizeBytes, tornBytes };
        logger?.warn(place, 'Cutting a write that never finished from the end of the log');
      }
      // Also when nothing is torn: a killed process may have left whole records that it had not yet synced.
      await writer.cut();
      return writer;
    } catch (error) {
      await writer.close();
      throw error;
    }
  }

  /** All of `values` become durable, or none of them stay. */
  async append(values: readonly string[]): Promise<void> {
    const frames = values.map(encodeFrame);
    try {
      await this.mend();
      this.ragged = true;
      await this.write(Buffer.concat(frames));
      await this.handle.datasync();
      this.ragged = false;
    } catch (error) {
      // If this fails as well, the next append tries it again first.
      await this.mend().catch(() => undefined);
      throw new Error(`Cannot write to ${this.segment.path}: ${asError(error).message}`, { cause: error });
    }
    for (const frame of frames) this.segment.add(frame.length);
  }

  /** Removes what a failed append left. */
  async mend(): Promise<void> {
    if (this.ragged) await this.cut();
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  private async write(bytes: Buffer): Promise<void> {
    for (let done = 0; done < bytes.length;) {
      const { bytesWritten } = await this.handle.write(bytes, done, bytes.length - done, this.segment.sizeBytes + done);
      done += bytesWritten;
    }
  }

  private async cut(): Promise<void> {
    await this.handle.truncate(this.segment.sizeBytes);
    await this.handle.datasync();
    this.ragged = false;
  }
}
