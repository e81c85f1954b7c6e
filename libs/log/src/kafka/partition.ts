import type { Broker, Cluster, Kafka, Message } from 'kafkajs';
import { asError, RecordsLost } from '../errors.js';
import { Bytes } from './bytes.js';
import { brokersOf, createCluster, sendRaw } from './kafkajs-internals.js';
import type { Client } from './link.js';
import { ATTRIBUTES, batchesIn, batchOf, recordsOf, type KafkaRecord, type RecordBatch } from './record-batches.js';
import { ALL_REPLICAS, fetchBatches, listOffset, produce, type Edge, type Exchange } from './requests.js';
import type { Leadership, Witnesses } from './witnesses.js';

/** How long a broker holds a fetch that finds nothing. It answers the moment that a record comes. */
export const FETCH_HOLD_MS = 1_500;
/** How long a leader waits for its followers to copy a write. */
const REPLICATION_TIMEOUT_MS = 2_500;

interface Throttled {
  readonly clientSideThrottleTime?: number;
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
    const [offset] = await Promise.all([this.exchange(listOffset(this, edge)), edge === 'end' && this.confirmLeader()]);
    if (!(offset >= 0)) throw new Error(`${this.topic} has no leader`);
    return offset;
  }

  append(values: readonly string[]): Promise<void> {
    return this.exchange(produce(this, batchOf(values, Date.now()), REPLICATION_TIMEOUT_MS));
  }

  /** For records with keys or headers. */
  async produce(messages: Message[]): Promise<void> {
    const topicData = [{ topic: this.topic, partitions: [{ partition: this.index, messages }] }];
    const response: Throttled = await this.ask((leader) =>
      leader.produce({ topicData, acks: ALL_REPLICAS, timeout: REPLICATION_TIMEOUT_MS }),
    );
    this.noteThrottle(response.clientSideThrottleTime);
  }

  /** The records from exactly `from`, or none if none came in time. */
  async fetch(from: number): Promise<string[]> {
    const { batches } = await this.exchange(fetchBatches(this, from, FETCH_HOLD_MS, 'uncommitted'), FETCH_HOLD_MS);
    const values: string[] = [];
    for (const batch of batchesIn(batches)) {
      for (const { offset, value } of this.recordsIn(batch)) {
        const next = from + values.length;
        if (offset > next)
          throw new RecordsLost(`${this.topic} has lost its records from offset ${next} up to ${offset}.`);
        // Kafka answers with whole sends, so the first may begin early.
        if (offset === next) values.push(value?.toString() ?? '');
      }
    }
    if (values.length === 0) await this.confirmLeader();
    return values;
  }

  async exchange<Answer>(exchange: Exchange<Answer>, holdMs = 0): Promise<Answer> {
    const { value, throttledMs } = exchange.read(
      new Bytes(await this.ask((leader) => sendRaw(leader, exchange), holdMs)),
    );
    this.noteThrottle(throttledMs);
    return value;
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

  private recordsIn(batch: RecordBatch): KafkaRecord[] {
    try {
      return batch.attributes & ATTRIBUTES.control ? [] : recordsOf(batch).records;
    } catch (error) {
      throw new RecordsLost(`${this.topic} cannot be read at offset ${batch.firstOffset}: ${asError(error).message}.`);
    }
  }

  /** Over a quota, a broker answers at once, and then ignores the connection for this long. */
  private noteThrottle(forMs = 0): void {
    if (forMs > 0) this.throttledUntilMs = performance.now() + forMs;
  }
}
