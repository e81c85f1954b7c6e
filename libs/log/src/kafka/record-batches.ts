// Kafka's record format 2. kafkajs copies each value several times, fails a whole fetch for one bad batch, and does not
// say where that batch ends.
import { createRequire } from 'node:module';
import { Bytes } from './bytes.js';
import { inflate } from './compression.js';

// Its types cover only the other polynomial.
const crc32c = createRequire(import.meta.url)('crc-32/crc32c') as { buf(bytes: Uint8Array): number };

const RECORD_FORMAT = 2;
/** A batch's first offset and its length. */
const PREFIX_BYTES = 12;
const HEAD_BYTES = 61;
/** Where the fields of a batch's head begin. The checksum covers all that follows it. */
const AT = { length: 8, format: 16, checksum: 17, attributes: 21, last: 23, times: 27, producer: 43, count: 57 };
/** No record's framing takes more. */
export const RECORD_OVERHEAD_BYTES = 32;

export const ATTRIBUTES = { codec: 0x07, transactional: 0x10, control: 0x20 };

export interface RecordBatch {
  readonly format: number;
  readonly firstOffset: number;
  readonly lastOffset: number;
  readonly attributes: number;
  readonly producerId: number;
  readonly count: number;
  readonly packed: Buffer;
}

export interface KafkaRecord {
  readonly offset: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  /** At its headers. */
  readonly rest: Bytes;
}

/** The whole ones. A fetch may end with the start of another. */
export function* batchesIn(buffer: Buffer): Iterable<RecordBatch> {
  const all = new Bytes(buffer);
  while (all.left >= PREFIX_BYTES) {
    const [firstOffset, length] = [all.int64(), all.int32()];
    if (length > all.left) return;
    const batch = new Bytes(all.take(length));
    const format = batch.skip(4).int8();
    if (format !== RECORD_FORMAT) {
      yield { format, firstOffset, lastOffset: firstOffset, attributes: 0, producerId: -1, count: 0, packed: buffer };
      continue;
    }
    const attributes = batch.skip(4).int16();
    const lastOffset = firstOffset + batch.int32();
    const producerId = batch.skip(16).int64();
    const count = batch.skip(6).int32();
    yield { format, firstOffset, lastOffset, attributes, producerId, count, packed: batch.take(batch.left) };
  }
}

/** Throws if the batch cannot be read. `bytes` is its inflated size. */
export function recordsOf(batch: RecordBatch): { records: KafkaRecord[]; bytes: number } {
  if (batch.format !== RECORD_FORMAT) throw new Error(`it has Kafka's record format ${batch.format}, not 2`);
  const plain = inflate(batch.attributes & ATTRIBUTES.codec, batch.packed);
  const all = new Bytes(plain);
  const records: KafkaRecord[] = [];
  while (records.length < batch.count) {
    const rest = new Bytes(all.take(all.varint()));
    // Its attributes and its time.
    rest.skip(1).varint();
    records.push({
      offset: batch.firstOffset + rest.varint(),
      key: rest.varintBytes(),
      value: rest.varintBytes(),
      rest,
    });
  }
  return { records, bytes: plain.length };
}

/** For a number from 0 to 2^30. */
function varint(value: number): number[] {
  const bytes: number[] = [];
  let zigzag = value * 2;
  for (; zigzag > 0x7f; zigzag >>>= 7) bytes.push((zigzag & 0x7f) | 0x80);
  bytes.push(zigzag);
  return bytes;
}

/** One uncompressed batch of values, with no keys, headers or producer id. */
export function batchOf(values: readonly string[], timeMs: number): Buffer {
  const sizes = values.map((value) => Buffer.byteLength(value));
  const batch = Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + size + RECORD_OVERHEAD_BYTES, HEAD_BYTES));
  let end = HEAD_BYTES;
  values.forEach((value, delta) => {
    const size = sizes[delta] ?? 0;
    // No attributes, the batch's own time, the offset, a null key and the value's size. After the value, no headers.
    const fields = [0, 0, ...varint(delta), 1, ...varint(size)];
    for (const byte of [...varint(fields.length + size + 1), ...fields]) batch[end++] = byte;
    end += batch.write(value, end, size);
    batch[end++] = 0;
  });
  batch.fill(0, 0, HEAD_BYTES).fill(0xff, PREFIX_BYTES, AT.format).fill(0xff, AT.producer, AT.count);
  batch.writeInt32BE(end - PREFIX_BYTES, AT.length);
  batch.writeInt8(RECORD_FORMAT, AT.format);
  batch.writeInt32BE(values.length - 1, AT.last);
  for (const at of [AT.times, AT.times + 8]) batch.writeBigInt64BE(BigInt(timeMs), at);
  batch.writeInt32BE(values.length, AT.count);
  batch.writeInt32BE(crc32c.buf(batch.subarray(AT.attributes, end)), AT.checksum);
  return batch.subarray(0, end);
}
