import { asError } from '../errors.js';
import { ATTRIBUTES, batchesIn, recordsOf, type KafkaRecord, type RecordBatch } from '../kafka/record-batches.js';
import type { Fetched } from '../kafka/requests.js';
import type { Letter, Parcel } from './mailbox.js';

/** One fetch may hold many well-compressed batches. Past this, the rest is fetched again later. */
const FULL_PARCEL_BYTES = 8 * 1024 * 1024;

function letterOf({ offset, key, value, rest: record }: KafkaRecord): Letter {
  const headers = new Map<string, Buffer>();
  for (let left = record.varint(); left > 0; left--) {
    const [name, content] = [record.varintBytes(), record.varintBytes()];
    if (name && content) headers.set(name.toString().toLowerCase(), content);
  }
  return { offset, key, value, headers };
}

function unpack(batch: RecordBatch, from: number): { letters: Letter[]; bytes: number } {
  try {
    const { records, bytes } = recordsOf(batch);
    return { letters: records.filter(({ offset }) => offset >= from).map(letterOf), bytes };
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
