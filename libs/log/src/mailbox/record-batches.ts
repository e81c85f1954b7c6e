// kafkajs's own reader fails a whole fetch for one bad batch, and does not say where that batch ends.
import { asError } from '../errors.js';
import { Bytes } from '../kafka/bytes.js';
import { inflate } from './compression.js';
import type { Letter, Parcel } from './mailbox.js';

/** One fetch may hold many well-compressed batches. Past this, the rest is fetched again later. */
const FULL_PARCEL_BYTES = 8 * 1024 * 1024;
/** A batch's first offset and its length. */
const BATCH_PREFIX_BYTES = 12;
const RECORD_FORMAT = 2;
const ATTRIBUTES = { codec: 0x07, transactional: 0x10, control: 0x20 };

export interface AbortedTransaction {
  readonly producerId: number;
  readonly firstOffset: number;
}

/** A broker's answer for one partition. */
export interface Fetched {
  /** Whole batches, and then perhaps the start of one. */
  readonly batches: Buffer;
  readonly aborted: readonly AbortedTransaction[];
  readonly hasOpenTransaction: boolean;
}

interface RecordBatch {
  readonly format: number;
  readonly firstOffset: number;
  readonly lastOffset: number;
  readonly attributes: number;
  readonly producerId: number;
  readonly count: number;
  readonly packed: Buffer;
}

function* batchesIn(buffer: Buffer): Iterable<RecordBatch> {
  const all = new Bytes(buffer);
  while (all.left >= BATCH_PREFIX_BYTES) {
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

function readLetter(record: Bytes, firstOffset: number): Letter {
  // Its attributes and its time.
  record.skip(1).varint();
  const offset = firstOffset + record.varint();
  const [key, value] = [record.varintBytes(), record.varintBytes()];
  const headers = new Map<string, Buffer>();
  for (let left = record.varint(); left > 0; left--) {
    const [name, content] = [record.varintBytes(), record.varintBytes()];
    if (name && content) headers.set(name.toString().toLowerCase(), content);
  }
  return { offset, key, value, headers };
}

function unpack(batch: RecordBatch, from: number): { letters: Letter[]; bytes: number } {
  try {
    if (batch.format !== RECORD_FORMAT) throw new Error(`it has Kafka's record format ${batch.format}, not 2`);
    const plain = inflate(batch.attributes & ATTRIBUTES.codec, batch.packed);
    const records = new Bytes(plain);
    const letters: Letter[] = [];
    while (letters.length < batch.count) {
      letters.push(readLetter(new Bytes(records.take(records.varint())), batch.firstOffset));
    }
    return { letters: letters.filter(({ offset }) => offset >= from), bytes: plain.length };
  } catch (error) {
    const offset = Math.max(from, batch.firstOffset);
    const unreadable = `The batch at offsets ${offset} to ${batch.lastOffset} cannot be read: ${asError(error).message}`;
    return { letters: [{ offset, key: null, value: null, headers: new Map(), unreadable }], bytes: 0 };
  }
}

/** The committed records at and after `from`. A batch that cannot be read becomes one letter that says so. */
export function readParcel({ batches, aborted, hasOpenTransaction }: Fetched, partition: number, from: number): Parcel {
  const ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  const letters: Letter[][] = [];
  let [next, bytes] = [from, 0];
  for (const batch of batchesIn(batches)) {
    for (let begun = ahead.at(-1); begun && begun.firstOffset <= batch.lastOffset; begun = ahead.at(-1)) {
      aborting.add(begun.producerId);
      ahead.pop();
    }
    if (batch.attributes & ATTRIBUTES.control) {
      aborting.delete(batch.producerId);
    } else if (!(batch.attributes & ATTRIBUTES.transactional && aborting.has(batch.producerId))) {
      if (bytes >= FULL_PARCEL_BYTES) break;
      const unpacked = unpack(batch, from);
      letters.push(unpacked.letters);
      bytes += unpacked.bytes;
    }
    next = Math.max(next, batch.lastOffset + 1);
  }
  return { partition, letters: letters.flat(), next, isHeldUp: hasOpenTransaction && next === from };
}
