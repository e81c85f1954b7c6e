import { Bytes } from './bytes.js';
import { checkErrorCode, type RawRequest } from './kafkajs-internals.js';

// Every read asks for the log's end, and kafkajs spends more on that than the API does on the rest of the read.

const NO_REPLICA = -1;
const READ_UNCOMMITTED = 0;
const TIMESTAMPS = { first: -2, end: -1 };

export type Edge = keyof typeof TIMESTAMPS;

/** ListOffsets version 3, for one partition. */
export function offsetRequest(topic: string, partition: number, edge: Edge): RawRequest {
  return {
    apiName: 'ListOffsets',
    apiKey: 2,
    apiVersion: 3,
    write(out) {
      out.writeInt32(NO_REPLICA).writeInt8(READ_UNCOMMITTED).writeInt32(1).writeString(topic);
      return out.writeInt32(1).writeInt32(partition).writeInt64(TIMESTAMPS[edge]);
    },
  };
}

export function readOffset(answer: Buffer): { offset: number; throttledMs: number } {
  const bytes = new Bytes(answer);
  const throttledMs = bytes.int32();
  // The number of topics, the name, the number of partitions and the partition.
  bytes.skip(4).skip(bytes.int16()).skip(8);
  checkErrorCode(bytes.int16());
  return { offset: bytes.skip(8).int64(), throttledMs };
}
