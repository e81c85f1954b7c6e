// The three requests on the path of every read and write, each for one partition. kafkajs's own general encoders cost
// more than the rest of a small request does.
import { BATCH_BYTES } from '../topics/topics.js';
import type { Bytes } from './bytes.js';
import { checkErrorCode, type Encoder, type RawRequest } from './kafkajs-internals.js';

const NONE = -1;
export const ALL_REPLICAS = -1;
const ISOLATION = { uncommitted: 0, committed: 1 };
const TIMESTAMPS = { first: -2, end: -1 };

export type Edge = keyof typeof TIMESTAMPS;
export type Isolation = keyof typeof ISOLATION;

interface Address {
  readonly topic: string;
  readonly index: number;
}

export interface Exchange<Answer> extends RawRequest {
  read(answer: Bytes): { value: Answer; throttledMs: number };
}

function address(out: Encoder, { topic, index }: Address): Encoder {
  return out.writeInt32(1).writeString(topic).writeInt32(1).writeInt32(index);
}

/** Passes the name, the number of partitions and the partition, and throws the partition's error. */
function enter(answer: Bytes): Bytes {
  checkErrorCode(answer.skip(answer.int16()).skip(8).int16());
  return answer;
}

export function listOffset(partition: Address, edge: Edge): Exchange<number> {
  return {
    apiName: 'ListOffsets',
    apiKey: 2,
    apiVersion: 3,
    write: (out) =>
      address(out.writeInt32(NONE).writeInt8(ISOLATION.uncommitted), partition).writeInt64(TIMESTAMPS[edge]),
    read: (answer) => ({ throttledMs: answer.int32(), value: enter(answer.skip(4)).skip(8).int64() }),
  };
}

/** Answered once every replica in sync has the batch, for which the leader waits `timeoutMs`. */
export function produce(partition: Address, batch: Buffer, timeoutMs: number): Exchange<void> {
  return {
    apiName: 'Produce',
    apiKey: 0,
    apiVersion: 7,
    write(out) {
      // In no transaction.
      out.writeInt16(NONE).writeInt16(ALL_REPLICAS).writeInt32(timeoutMs);
      return address(out, partition).writeInt32(batch.length).writeBuffer(batch);
    },
    // After the batch's offset and time, and the partition's first offset.
    read: (answer) => ({ value: undefined, throttledMs: enter(answer.skip(4)).skip(24).int32() }),
  };
}

export interface Fetched {
  /** Whole batches, and then perhaps the start of one. */
  readonly batches: Buffer;
  readonly aborted: readonly { readonly producerId: number; readonly firstOffset: number }[];
  readonly hasOpenTransaction: boolean;
}

function readFetched(answer: Bytes): Fetched {
  checkErrorCode(answer.int16());
  // After the session comes the number of topics, which is none in a throttled answer.
  if (answer.skip(4).int32() === 0) return { aborted: [], hasOpenTransaction: false, batches: Buffer.alloc(0) };
  const [end, stableEnd] = [enter(answer).int64(), answer.int64()];
  const length = Math.max(0, answer.skip(8).int32());
  const aborted = Array.from({ length }, () => ({ producerId: answer.int64(), firstOffset: answer.int64() }));
  return { aborted, hasOpenTransaction: stableEnd < end, batches: answer.take(Math.max(0, answer.int32())) };
}

/** Version 10 is the first that may be answered with zstd. */
export function fetchBatches(
  partition: Address,
  from: number,
  holdMs: number,
  isolation: Isolation,
): Exchange<Fetched> {
  return {
    apiName: 'Fetch',
    apiKey: 1,
    apiVersion: 10,
    write(out) {
      // As no replica, for at least one byte, and in no session.
      out.writeInt32(NONE).writeInt32(holdMs).writeInt32(1).writeInt32(BATCH_BYTES).writeInt8(ISOLATION[isolation]);
      // From any leader epoch, and with no topic to forget.
      address(out.writeInt32(0).writeInt32(NONE), partition).writeInt32(NONE);
      return out.writeInt64(from).writeInt64(NONE).writeInt32(BATCH_BYTES).writeInt32(0);
    },
    read: (answer) => ({ throttledMs: answer.int32(), value: readFetched(answer) }),
  };
}
