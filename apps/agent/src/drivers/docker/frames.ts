// How the engine sends two outputs down one connection.

const HEADER_BYTES = 8;
/** The engine cuts lines at 16 KB, and output at 32 KB. */
const MAX_FRAME_BYTES = 16 * 1024 * 1024;
/** A terminal's log has no frames, only lines. A longer one is passed on in pieces. */
const MAX_LINE_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

export interface Frame {
  readonly stream: 'stdout' | 'stderr';
  readonly data: Buffer;
}

/** Returns the frames that each chunk completes. */
export type Splitter = (chunk: Buffer) => Frame[];

export function frameSplitter(): Splitter {
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const frames: Frame[] = [];
    rest = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    while (rest.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + rest.readUInt32BE(4);
      if (end > MAX_FRAME_BYTES) throw new RangeError(`Docker sent a frame of ${end} bytes`);
      if (rest.length < end) break;
      // Stream 3 is the engine's own remarks.
      if (rest[0] !== 3)
        frames.push({ stream: rest[0] === 2 ? 'stderr' : 'stdout', data: rest.subarray(HEADER_BYTES, end) });
      rest = rest.subarray(end);
    }
    return frames;
  };
}

/** An empty chunk says that no more will come, and so ends the last line. */
export function lineSplitter(): Splitter {
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const frames: Frame[] = [];
    rest = Buffer.concat([rest, chunk]);
    while (rest.length > 0) {
      const lineEnd = rest.indexOf(NEWLINE) + 1;
      const end =
        lineEnd > 0 && lineEnd <= MAX_LINE_BYTES
          ? lineEnd
          : chunk.length === 0
            ? Math.min(rest.length, MAX_LINE_BYTES)
            : MAX_LINE_BYTES;
      if (end > rest.length) break;
      frames.push({ stream: 'stdout', data: rest.subarray(0, end) });
      rest = rest.subarray(end);
    }
    return frames;
  };
}
