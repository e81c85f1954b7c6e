import type { Broker, Cluster, Kafka, Message } from 'kafkajs';
import { RecordsLost } from '../errors.js';
import { BATCH_BYTES } from '../topics/topics.js';
import { brokersOf, createCluster, sendRaw } from './kafkajs-internals.js';
import type { Client } from './link.js';
import { offsetRequest, readOffset, type Edge } from './list-offsets.js';
import type { Leadership, Witnesses } from './witnesses.js';

/** How long a broker holds a fetch that finds nothing. It answers the moment that a record comes. */
export const FETCH_HOLD_MS = 1_500;
/** How long a leader waits for its followers to copy a write. */
const REPLICATION_TIMEOUT_MS = 2_500;
const ALL_REPLICAS = -1;
const READ_UNCOMMITTED = 0;

interface Throttled {
  readonly clientSideThrottleTime?: number;
}

interface FetchResponse extends Throttled {
  readonly responses: readonly {
    readonly partitions: readonly { readonly messages: readonly { offset: string; value: Buffer | null }[] }[];
  }[];
}

/** Requests to the leader of one partition. Drover's own topics have no other. */
export class Partition implements Client {
  private readonly cluster: Cluster;
  private leadership!: Leadership;
  private throttledUntilMs = 0;

  constructor(
    kafka: Kafka,
    private readonly witnesses: Witnesses,
    readonly topic: string,
    readonly index = 0,
  ) {
    this.cluster = createCluster(kafka);
  }

  get throttledMs(): number {
    return Math.max(0, this.throttledUntilMs - performance.now());
  }

  async connect(): Promise<void> {
    const { cluster, topic, index } = this;
    await cluster.connect();
    await cluster.addTargetTopic(topic);
    const found = cluster.findTopicPartitionMetadata(topic).find(({ partitionId }) => partitionId === index);
    if (!found) throw new Error(`${topic} has no partition ${index}`);
    const followers = brokersOf(cluster)
      .filter(({ nodeId }) => nodeId !== found.leader && found.replicas.includes(nodeId))
      .map(({ host, port }) => `${host}:${port}`);
    this.leadership = { topic, index, leaderId: found.leader, replicaCount: found.replicas.length, followers };
  }

  /** The end is never before a write that had been acknowledged, whichever broker acknowledged it. */
  async offset(edge: Edge): Promise<number> {
    const [answer] = await Promise.all([
      this.ask((leader) => sendRaw(leader, offsetRequest(this.topic, this.index, edge))),
      edge === 'end' && this.confirmLeader(),
    ]);
    const { offset, throttledMs } = readOffset(answer);
    this.noteThrottle(throttledMs);
    if (!(offset >= 0)) throw new Error(`${this.topic} has no leader`);
    return offset;
  }

  async produce(messages: Message[]): Promise<void> {
    const topicData = [{ topic: this.topic, partitions: [{ partition: this.index, messages }] }];
    const response: Throttled = await this.ask((leader) =>
      leader.produce({ topicData, acks: ALL_REPLICAS, timeout: REPLICATION_TIMEOUT_MS }),
    );
    this.noteThrottle(response.clientSideThrottleTime);
  }

  /** The records from exactly `from`, or none if none came in time. */
  async fetch(from: number): Promise<string[]> {
    const partitions = [{ partition: this.index, fetchOffset: String(from), maxBytes: BATCH_BYTES }];
    const request = {
      topics: [{ topic: this.topic, partitions }],
      isolationLevel: READ_UNCOMMITTED,
      maxWaitTime: FETCH_HOLD_MS,
      minBytes: 1,
    };
    const response: FetchResponse = await this.ask((leader) => leader.fetch(request), FETCH_HOLD_MS);
    this.noteThrottle(response.clientSideThrottleTime);
    const fetched = response.responses[0]?.partitions[0]?.messages ?? [];
    // Kafka answers with whole sends, so the first may begin early.
    const messages = fetched.filter(({ offset }) => Number(offset) >= from);
    if (messages.length === 0) await this.confirmLeader();
    return messages.map(({ offset, value }, at) => {
      if (Number(offset) === from + at) return value?.toString() ?? '';
      throw new RecordsLost(`${this.topic} has lost its records from offset ${from + at} up to ${offset}.`);
    });
  }

  /** Puts a request to the leader, which may rightly hold it for `holdMs`. */
  ask<Result>(request: (leader: Broker) => Promise<Result>, holdMs = 0): Promise<Result> {
    const answer = this.cluster.findBroker({ nodeId: String(this.leadership.leaderId) }).then(request);
    return this.witnesses.whileLeading(this.leadership, holdMs + this.throttledMs, answer);
  }

  /** A leader that was replaced without its knowledge goes on saying that nothing is new. */
  confirmLeader(): Promise<void> {
    return this.witnesses.confirm(this.leadership);
  }

  /** Over a quota, a broker answers at once, and then ignores the connection for this long. */
  noteThrottle(forMs = 0): void {
    if (forMs > 0) this.throttledUntilMs = performance.now() + forMs;
  }
}
