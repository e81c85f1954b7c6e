import type { Cluster, Kafka } from 'kafkajs';
import { deferred } from '../waiting.js';
import { createCluster, seedOf } from './kafkajs-internals.js';
import { Link, type Client } from './link.js';
import type { KafkaAccess } from './options.js';

/** A leader that is this late may have been replaced. */
const SUSPECT_AFTER_MS = 400;
const ASK_AGAIN_MS = 250;
/** A broker that failed to answer is left alone this long, if the others are enough. */
const REST_MS = 1_000;
/** The fewest replicas that hold an acknowledged write, where there are several. */
const MIN_IN_SYNC = 2;

/** Who leads a partition, as one connection was told. */
export interface Leadership {
  readonly topic: string;
  readonly index: number;
  readonly leaderId: number;
  readonly replicaCount: number;
  /** The other replicas that were alive, each as `host:port`. */
  readonly followers: readonly string[];
}

/** One broker's own opinion. */
class Witness implements Client {
  private readonly cluster: Cluster;

  constructor(kafka: Kafka) {
    this.cluster = createCluster(kafka);
  }

  connect(): Promise<void> {
    return this.cluster.connect();
  }

  async agrees({ topic, index, leaderId }: Leadership): Promise<boolean> {
    const { topicMetadata } = await seedOf(this.cluster).metadata([topic]);
    return topicMetadata[0]?.partitionMetadata.find(({ partitionId }) => partitionId === index)?.leader === leaderId;
  }
}

/** Asks a partition's followers who leads it, because a leader that hangs or is cut off cannot say that it was replaced. */
export class Witnesses {
  private readonly links = new Map<string, Link<Witness>>();
  private readonly failedAtMs = new Map<string, number>();
  private closed = false;

  constructor(private readonly access: KafkaAccess) {}

  /**
   * Resolves only if no other leader had acknowledged a write when it was called. Such a write would be on two replicas,
   * both of which know their new leader, so all followers but one have to vouch for the old.
   */
  async confirm(leadership: Leadership): Promise<void> {
    const { replicaCount, followers, topic } = leadership;
    let missing = replicaCount - MIN_IN_SYNC;
    if (missing <= 0) return;
    const rested = followers.filter((each) => performance.now() - (this.failedAtMs.get(each) ?? -Infinity) > REST_MS);
    const enough = deferred();
    const answers = (rested.length >= missing ? rested : followers).map(async (follower) => {
      if ((await this.ask(follower, leadership)) && --missing === 0) enough.resolve();
    });
    await Promise.race([enough.promise, Promise.all(answers)]);
    if (missing > 0) throw new Error(`too few brokers agree on the leader of ${topic}`);
  }

  /** Gives up on a late `request` as soon as its leader is known to have been replaced. */
  async whileLeading<Result>(leadership: Leadership, holdMs: number, request: Promise<Result>): Promise<Result> {
    if (leadership.followers.length === 0) return request;
    const replaced = deferred<never>();
    let waiting = true;
    const inquire = async (): Promise<void> => {
      const answers = await Promise.all(leadership.followers.map((follower) => this.ask(follower, leadership)));
      if (!waiting) return;
      if (answers.includes(true) || !answers.includes(false)) timer = setTimeout(() => void inquire(), ASK_AGAIN_MS);
      else replaced.reject(new Error(`${leadership.topic} has a new leader`));
    };
    let timer = setTimeout(() => void inquire(), holdMs + SUSPECT_AFTER_MS);
    try {
      return await Promise.race([request, replaced.promise]);
    } finally {
      waiting = false;
      clearTimeout(timer);
    }
  }

  close(): void {
    this.closed = true;
    for (const link of this.links.values()) link.close();
  }

  /** Null if the broker does not say. */
  private async ask(address: string, leadership: Leadership): Promise<boolean | null> {
    if (this.closed) return null;
    const link =
      this.links.get(address) ?? new Link({ ...this.access, brokers: [address] }, (kafka) => new Witness(kafka));
    this.links.set(address, link);
    try {
      return await link.use((witness) => witness.agrees(leadership));
    } catch {
      this.failedAtMs.set(address, performance.now());
      return null;
    }
  }
}
