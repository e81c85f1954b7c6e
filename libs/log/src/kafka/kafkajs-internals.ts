// All that Drover uses of kafkajs beyond its documented API. This is why its version is pinned exactly.
import { createRequire } from 'node:module';
import type { Cluster, Kafka } from 'kafkajs';

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

/** kafkajs re-arms a timer that is already due, for ever, on every idle connection. */
export function mendIdleLoop(): void {
  const { prototype } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue') as {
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
