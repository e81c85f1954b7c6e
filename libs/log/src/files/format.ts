import { crc32 } from 'node:zlib';

export const FORMAT_VERSION = 1;
const MAGIC = 'DROVERLG';
/** The magic, the version, the first record's offset, and a checksum of these. */
export const SEGMENT_HEADER_BYTES = 24;
/** The value's length, its checksum, and a checksum of these. The last tells a damaged length from a torn record. */
export const FRAME_HEADER_BYTES = 12;

export function encodeSegmentHeader(baseOffset: number): Buffer {
  const header = Buffer.alloc(SEGMENT_HEADER_BYTES);
  header.write(MAGIC);
  header.writeUInt32BE(FORMAT_VERSION, 8);
  header.writeBigUInt64BE(BigInt(baseOffset), 12);
  header.writeUInt32BE(crc32(header.subarray(0, 20)), 20);
  return header;
}

/** Null if `bytes` do not begin with an intact header. */
export function decodeSegmentHeader(bytes: Buffer): { version: number; baseOffset: number } | null {
  if (bytes.length < SEGMENT_HEADER_BYTES || bytes.toString('latin1', 0, 8) !== MAGIC) return null;
  if (bytes.readUInt32BE(20) !== crc32(bytes.subarray(0, 20))) return null;
  return { version: bytes.readUInt32BE(8), baseOffset: Number(bytes.readBigUInt64BE(12)) };
}

export function encodeFrame(value: string): Buffer {
  const length = Buffer.byteLength(value);
  const frame = Buffer.allocUnsafe(FRAME_HEADER_BYTES + length);
  frame.write(value, FRAME_HEADER_BYTES);
  frame.writeUInt32BE(length, 0);
  frame.writeUInt32BE(crc32(frame.subarray(FRAME_HEADER_BYTES)), 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  return frame;
}

export type FrameFault = 'is incomplete' | 'has a damaged length' | 'fails its checksum';

/** Where the frame at `position` ends, or what is wrong with it. */
export function checkFrame(bytes: Buffer, position: number): number | FrameFault {
  const start = position + FRAME_HEADER_BYTES;
  if (start > bytes.length) return 'is incomplete';
  if (bytes.readUInt32BE(position + 8) !== crc32(bytes.subarray(position, position + 8))) return 'has a damaged length';
  const end = start + bytes.readUInt32BE(position);
  if (end > bytes.length) return 'is incomplete';
  return bytes.readUInt32BE(position + 4) === crc32(bytes.subarray(start, end)) ? end : 'fails its checksum';
}

/** Whether anything from `position` on shows that a record was once whole there, though its header is wrong. */
function holdsTraceOfRecord(bytes: Buffer, position: number): boolean {
  const value = bytes.subarray(position + FRAME_HEADER_BYTES);
  if (bytes.readUInt32BE(position) === value.length || bytes.readUInt32BE(position + 4) === crc32(value)) return true;
  for (let later = position + 1; later + FRAME_HEADER_BYTES <= bytes.length; later++) {
    if (checkFrame(bytes, later) !== 'has a damaged length') return true;
  }
  return false;
}

/**
 * Whether the bad frame at `position` is a write that never finished: the file ends inside it, or, as after a power
 * cut, holds only zeros or a disk's stale bytes from there on. A frame that is all there and wrong may have been
 * acknowledged, so it is damage.
 */
export function isTornTail(bytes: Buffer, position: number): boolean {
  const written = bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
  const fault = checkFrame(written, position);
  return fault === 'is incomplete' || (fault === 'has a damaged length' && !holdsTraceOfRecord(written, position));
}
