import type { Broker, Cluster, Kafka, Message } from 'kafkajs';
import { RecordsLost } from '../errors.js';
import { BATCH_BYTES } from '../topics/topics.js';
import { createCluster } from './kafkajs-internals.js';
import type { Client } from './link.js';

/** How long a broker holds a fetch that finds nothing. It answers the moment that a record comes. */
export const FETCH_HOLD_MS = 1_500;
/** How long a leader waits for its followers to copy a write. */
const REPLICATION_TIMEOUT_MS = 2_500;
const ALL_REPLICAS = -1;
const READ_UNCOMMITTED = 0;

interface FetchResponse {
  readonly responses: readonly {
    readonly partitions: readonly { readonly messages: readonly { offset: string; value: Buffer | null }[] }[];
  }[];
}

/** Requests to the leader of one partition. Drover's own topics have no other. */
export class Partition implements Client {
  private readonly cluster: Cluster;

  constructor(
    kafka: Kafka,
    readonly topic: string,
    readonly index = 0,
  ) {
    this.cluster = createCluster(kafka);
  }

  async connect(): Promise<void> {
    await this.cluster.connect();
    await this.cluster.addTargetTopic(this.topic);
  }

  async offset(edge: 'first' | 'end'): Promise<number> {
    const query = { topic: this.topic, fromBeginning: edge === 'first', partitions: [{ partition: this.index }] };
    const [found] = await this.cluster.fetchTopicsOffset([query]);
    const offset = Number(found?.partitions[0]?.offset);
    if (!(offset >= 0)) throw new Error(`${this.topic} has no leader`);
    return offset;
  }

  async produce(messages: Message[]): Promise<void> {
    const partitions = [{ partition: this.index, messages }];
    const leader = await this.leader();
    await leader.produce({
      topicData: [{ topic: this.topic, partitions }],
      acks: ALL_REPLICAS,
      timeout: REPLICATION_TIMEOUT_MS,
    });
  }

  /** The records from exactly `from`, or none if none came in time. */
  async fetch(from: number): Promise<string[]> {
    const leader = await this.leader();
    const { responses }: FetchResponse = await leader.fetch({
      topics: [
        {
          topic: this.topic,
          partitions: [{ partition: this.index, fetchOffset: String(from), maxBytes: BATCH_BYTES }],
        },
      ],
      isolationLevel: READ_UNCOMMITTED,
      maxWaitTime: FETCH_HOLD_MS,
      minBytes: 1,
    });
    // Kafka answers with whole sends, so the first may begin early.
    const messages = (responses[0]?.partitions[0]?.messages ?? []).filter(({ offset }) => Number(offset) >= from);
    return messages.map(({ offset, value }, at) => {
      if (Number(offset) === from + at) return value?.toString() ?? '';
      throw new RecordsLost(`${this.topic} has lost its records from offset ${from + at} up to ${offset}.`);
    });
  }

  leader(): Promise<Broker> {
    const [nodeId = 'none'] = Object.keys(this.cluster.findLeaderForPartitions(this.topic, [this.index]));
    return this.cluster.findBroker({ nodeId });
  }
}
