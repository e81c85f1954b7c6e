import type { Broker } from 'kafkajs';
import { checkErrorCode, sendRaw, supports, type RawRequest } from '../kafka/kafkajs-internals.js';
import type { Partition } from '../kafka/partition.js';
import { BATCH_BYTES } from '../topics/topics.js';
import { Bytes } from '../kafka/bytes.js';
import type { Fetched } from './record-batches.js';

const READ_COMMITTED = 1;
const NONE = -1;
const TOPIC_ID_BYTES = 16;

/** Fetch version 10, the first that may be answered with zstd. */
export async function fetchCommitted(partition: Partition, from: number, holdMs: number): Promise<Fetched> {
  const request: RawRequest = {
    apiName: 'Fetch',
    apiKey: 1,
    apiVersion: 10,
    write(out) {
      // As no replica, for at least one byte, and in no session.
      out.writeInt32(NONE).writeInt32(holdMs).writeInt32(1).writeInt32(BATCH_BYTES).writeInt8(READ_COMMITTED);
      out.writeInt32(0).writeInt32(NONE);
      // One partition of one topic, from any leader epoch, and no topic to forget.
      out.writeInt32(1).writeString(partition.topic).writeInt32(1).writeInt32(partition.index).writeInt32(NONE);
      return out.writeInt64(from).writeInt64(NONE).writeInt32(BATCH_BYTES).writeInt32(0);
    },
  };
  const bytes = new Bytes(await partition.ask((leader) => sendRaw(leader, request), holdMs));
  partition.noteThrottle(bytes.int32());
  checkErrorCode(bytes.int16());
  // After the session comes the number of topics, which is none in a throttled answer.
  if (bytes.skip(4).int32() === 0) return { aborted: [], hasOpenTransaction: false, batches: Buffer.alloc(0) };
  // The name, the number of partitions and the partition.
  bytes.skip(bytes.int16()).skip(8);
  checkErrorCode(bytes.int16());
  const [end, stableEnd] = [bytes.int64(), bytes.int64()];
  const length = Math.max(0, bytes.skip(8).int32());
  const aborted = Array.from({ length }, () => ({ producerId: bytes.int64(), firstOffset: bytes.int64() }));
  return { aborted, hasOpenTransaction: stableEnd < end, batches: bytes.take(Math.max(0, bytes.int32())) };
}

export interface TopicIdentity {
  readonly topicId: string;
  readonly partitionCount: number;
}

/** Metadata version 10, the first with topics' ids. kafkajs stops at 6. */
export async function identify(broker: Broker, topic: string): Promise<TopicIdentity> {
  const request: RawRequest = {
    apiName: 'Metadata',
    apiKey: 3,
    apiVersion: 10,
    write(out) {
      // The header's tagged fields, and one topic by name.
      out.writeUVarInt(0).writeUVarInt(2).writeBuffer(Buffer.alloc(TOPIC_ID_BYTES)).writeUVarIntString(topic);
      // Its tagged fields, three options that stay off, and the request's tagged fields.
      return out.writeBuffer(Buffer.alloc(5));
    },
  };
  if (!supports(broker, request)) {
    const { topicMetadata } = await broker.metadata([topic]);
    return { topicId: '', partitionCount: topicMetadata[0]?.partitionMetadata.length ?? 0 };
  }
  const bytes = new Bytes(await sendRaw(broker, request)).skipTaggedFields().skip(4);
  for (let brokers = bytes.compactLength(); brokers > 0; brokers--) {
    bytes.skip(4).skipCompactString().skip(4).skipCompactString().skipTaggedFields();
  }
  // The cluster, its controller, and the number of topics.
  bytes.skipCompactString().skip(4).compactLength();
  checkErrorCode(bytes.int16());
  const topicId = bytes.skipCompactString().take(TOPIC_ID_BYTES).toString('base64url');
  return { topicId, partitionCount: bytes.skip(1).compactLength() };
}
