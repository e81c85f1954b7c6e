import type { Broker } from 'kafkajs';
import { checkErrorCode, sendRaw, supports, type RawRequest } from '../kafka/kafkajs-internals.js';
import { Bytes } from '../kafka/bytes.js';

const TOPIC_ID_BYTES = 16;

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
