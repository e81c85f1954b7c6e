// All that Drover uses of kafkajs beyond its documented API. This is why its version is pinned exactly.
import { createRequire } from 'node:module';
import type { Broker, Cluster, Kafka } from 'kafkajs';

const load = createRequire(import.meta.url);

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

/** kafkajs re-arms a timer that is already due, for ever, on every idle connection. */
export function mendIdleLoop(): void {
  const { prototype } = load('kafkajs/src/network/requestQueue') as {
    prototype: RequestQueue;
  };
  const original = prototype.scheduleCheckPendingRequests;
  prototype.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) original.call(this);
  };
}

/** The layer under kafkajs's producer and consumer, which can read a partition without joining a group. */
export function createCluster(kafka: Kafka): Cluster {
  const key = Object.getOwnPropertySymbols(kafka).find((symbol) => symbol.description?.includes('createCluster'));
  if (!key) throw new Error('Drover needs kafkajs 2.2.4.');
  const create = Reflect.get(kafka, key) as (options: object) => Cluster;
  return create({ allowAutoTopicCreation: false, isolationLevel: 0 });
}

interface BrokerPool {
  readonly seedBroker: Broker;
  readonly metadata: { readonly brokers: readonly { nodeId: number; host: string; port: number }[] };
}

/** The broker that a connected cluster was given. Its own methods ask any broker that they know of. */
export function seedOf(cluster: Cluster): Broker {
  return (Reflect.get(cluster, 'brokerPool') as BrokerPool).seedBroker;
}

/** The brokers that were alive when the cluster last fetched metadata. */
export function brokersOf(cluster: Cluster): BrokerPool['metadata']['brokers'] {
  return (Reflect.get(cluster, 'brokerPool') as BrokerPool).metadata.brokers;
}

/** Writes the types of Kafka's protocol. */
export interface Encoder {
  writeInt8(value: number): this;
  writeInt16(value: number): this;
  writeInt32(value: number): this;
  writeInt64(value: number): this;
  writeString(value: string): this;
  writeUVarInt(value: number): this;
  writeUVarIntString(value: string): this;
  writeBuffer(value: Buffer): this;
}

const Writer = load('kafkajs/src/protocol/encoder') as new () => Encoder;

export interface RawRequest {
  readonly apiName: string;
  readonly apiKey: number;
  readonly apiVersion: number;
  write(encoder: Encoder): Encoder;
}

export function supports(broker: Broker, { apiKey, apiVersion }: RawRequest): boolean {
  const versions = Reflect.get(broker, 'versions') as Record<number, { maxVersion: number } | undefined>;
  return (versions[apiKey]?.maxVersion ?? 0) >= apiVersion;
}

/** Sends a request that kafkajs lacks, or whose answer it would mangle. Returns the bytes after the correlation id. */
export async function sendRaw(broker: Broker, request: RawRequest): Promise<Buffer> {
  const pool = Reflect.get(broker, 'connectionPool') as { send(exchange: object): Promise<Buffer> };
  const unchanged = (bytes: Buffer): Buffer => bytes;
  return pool.send({
    request: { encode: () => request.write(new Writer()), ...request },
    response: { decode: unchanged, parse: unchanged },
  });
}

/** Throws one of Kafka's error codes as kafkajs would. */
export function checkErrorCode(code: number): void {
  if (code === 0) return;
  const { createErrorFromCode } = load('kafkajs/src/protocol/error') as {
    createErrorFromCode: (code: number) => Error;
  };
  throw createErrorFromCode(code);
}
