import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { Bytes } from './bytes.js';

// Neither has types of its own.
const load = createRequire(import.meta.url);
const snappy = load('snappyjs') as { uncompress(bytes: Buffer, maxLength: number): Uint8Array };
const lz4 = load('lz4js') as {
  decompressBlock(source: Buffer, target: Buffer, from: number, length: number, to: number): number;
};

/** Kafka limits a batch only as it is compressed. Stock producers stay far under this. */
export const MAX_INFLATED_BYTES = 64 * 1024 * 1024;

/** The Java producer cuts a snappy stream into blocks, after this and two version numbers. Others send one block. */
const SNAPPY_JAVA_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_JAVA_HEADER_BYTES = 16;

const LZ4_MAGIC = 0x184d2204;
const LZ4_FLAGS = { blockChecksums: 0x10, contentSize: 0x08 };
const LZ4_STORED_BLOCK = 0x80000000;

function tooLarge(): RangeError {
  return new RangeError(`it inflates to more than ${MAX_INFLATED_BYTES} bytes`);
}

class Output {
  private readonly pieces: Uint8Array[] = [];
  room = MAX_INFLATED_BYTES;

  add(piece: Uint8Array): void {
    if ((this.room -= piece.length) < 0) throw tooLarge();
    this.pieces.push(piece);
  }

  get whole(): Buffer {
    return Buffer.concat(this.pieces);
  }
}

function fromGzip(packed: Buffer): Buffer {
  return gunzipSync(packed, { maxOutputLength: MAX_INFLATED_BYTES });
}

function fromSnappy(packed: Buffer): Buffer {
  const output = new Output();
  if (packed.subarray(0, SNAPPY_JAVA_MAGIC.length).equals(SNAPPY_JAVA_MAGIC)) {
    const blocks = new Bytes(packed).skip(SNAPPY_JAVA_HEADER_BYTES);
    while (blocks.left > 0) output.add(snappy.uncompress(blocks.take(blocks.int32()), output.room));
  } else {
    output.add(snappy.uncompress(packed, output.room));
  }
  return output.whole;
}

/** lz4js's own reader of frames misplaces block checksums and knows no limit. Kafka's blocks are independent. */
function fromLz4(packed: Buffer): Buffer {
  const frame = new Bytes(packed);
  if (frame.take(4).readUInt32LE() !== LZ4_MAGIC) throw new Error('it is not an lz4 frame');
  const flags = frame.int8();
  const scratch = Buffer.alloc(2 ** (8 + 2 * ((frame.int8() >> 4) & 7)));
  frame.skip(flags & LZ4_FLAGS.contentSize ? 9 : 1);
  const output = new Output();
  for (let size = frame.take(4).readUInt32LE(); size !== 0; size = frame.take(4).readUInt32LE()) {
    const block = frame.take(size % LZ4_STORED_BLOCK);
    if (size >= LZ4_STORED_BLOCK) output.add(block);
    else output.add(Buffer.from(scratch.subarray(0, lz4.decompressBlock(block, scratch, 0, block.length, 0))));
    if (flags & LZ4_FLAGS.blockChecksums) frame.skip(4);
  }
  return output.whole;
}

function fromZstd(packed: Buffer): Buffer {
  const output = new Output();
  new Decompress((piece) => output.add(piece)).push(packed, true);
  return output.whole;
}

const CODECS: readonly ((packed: Buffer) => Buffer)[] = [(plain) => plain, fromGzip, fromSnappy, fromLz4, fromZstd];

/** `codec` is Kafka's number for it. */
export function inflate(codec: number, packed: Buffer): Buffer {
  const unpack = CODECS[codec];
  if (!unpack) throw new Error(`its compression, number ${codec}, is none of gzip, snappy, lz4 and zstd`);
  return unpack(packed);
}
