import { LogUnavailable } from '../errors.js';
import { AppendQueue } from '../topics/append-queue.js';
import { BATCH_BYTES, TOPIC_NAMES, type Batch, type TopicName, type Topics } from '../topics/topics.js';
import { either, pause } from '../waiting.js';
import { Follower } from './follower.js';
import { Link } from './link.js';
import { checkOptions, type KafkaOptions } from './options.js';
import { Partition } from './partition.js';
import { administer, provision } from './provision.js';
import { RECORD_OVERHEAD_BYTES } from './record-batches.js';
import { refusalIn, withHint } from './security.js';
import { topicName } from './settings.js';
import { Witnesses } from './witnesses.js';

/** Long enough for a broker that was started at the same time to come up. */
const BROKER_WAIT_MS = 120_000;
const RETRY_MS = 250;
const COMPLAIN_EVERY_MS = 10_000;

export async function connectTopics(options: KafkaOptions): Promise<Topics> {
  checkOptions(options);
  const { logger, signal, waitMs = BROKER_WAIT_MS } = options;
  const topics = new KafkaTopics(options);
  const startedMs = performance.now();
  // A topic that was only just made is unknown for a moment, which is not worth a warning.
  let complainAtMs = 1_000;
  for (;;) {
    try {
      signal?.throwIfAborted();
      await topics.prepare();
      return topics;
    } catch (error) {
      const waitedMs = performance.now() - startedMs;
      const refusal = error instanceof LogUnavailable ? refusalIn(error) : undefined;
      if (!(error instanceof LogUnavailable) || refusal || waitedMs >= waitMs) {
        await topics.close();
        if (!(error instanceof LogUnavailable) || refusal) throw refusal ?? error;
        throw new LogUnavailable(
          `Gave up waiting for Kafka after ${waitMs / 1000} s. ${withHint(error, options.security)}`,
        );
      }
      if (waitedMs >= complainAtMs) {
        logger.warn({ reason: withHint(error, options.security) }, 'Waiting for Kafka');
        complainAtMs = waitedMs + COMPLAIN_EVERY_MS;
      }
      await pause(RETRY_MS, signal);
    }
  }
}

/** A broker takes one connection's requests in turn, so a look-up gets its own and never waits behind a write. */
interface Channel {
  readonly lookUps: Link<Partition>;
  readonly writes: Link<Partition>;
  readonly queue: AppendQueue;
}

class KafkaTopics implements Topics {
  private readonly channels = new Map<TopicName, Channel>();
  private readonly witnesses: Witnesses;
  private readonly closing = new AbortController();

  constructor(private readonly options: KafkaOptions) {
    this.witnesses = new Witnesses(options);
  }

  async prepare(): Promise<void> {
    const refusals = await administer(this.options, (admin) => provision(admin, this.options.region));
    if (refusals.length > 0) throw new Error(refusals.join(' '));
    await Promise.all(TOPIC_NAMES.map((name) => this.endOffset(name)));
  }

  async append(name: TopicName, values: readonly string[]): Promise<void> {
    return this.channel(name).queue.append(values);
  }

  async firstOffset(name: TopicName): Promise<number> {
    return this.channel(name).lookUps.use((partition) => partition.offset('first'));
  }

  async endOffset(name: TopicName): Promise<number> {
    return this.channel(name).lookUps.use((partition) => partition.offset('end'));
  }

  async follow(name: TopicName, from: number | 'end', signal?: AbortSignal): Promise<AsyncIterable<Batch>> {
    this.requireOpen();
    const { region, logger } = this.options;
    const offset = from === 'end' ? await this.endOffset(name) : from;
    const follower = new Follower(this.link(name), topicName(region, name), offset, logger);
    return follower.batches(either(this.closing.signal, signal));
  }

  async dropBefore(name: TopicName, offset: number): Promise<void> {
    const end = await this.endOffset(name);
    if (offset > end) throw new RangeError(`The ${name} topic ends at ${end}, before offset ${offset}.`);
    if (offset <= (await this.firstOffset(name))) return;
    const topic = topicName(this.options.region, name);
    const partitions = [{ partition: 0, offset: String(offset) }];
    await administer(this.options, async (admin) => {
      // kafkajs looks for the leader only in what it has already fetched.
      await admin.fetchTopicMetadata({ topics: [topic] });
      await admin.deleteTopicRecords({ topic, partitions });
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(
      [...this.channels.values()].map(async ({ lookUps, writes, queue }) => {
        lookUps.close();
        await queue.close();
        writes.close();
      }),
    );
    this.witnesses.close();
  }

  private channel(name: TopicName): Channel {
    this.requireOpen();
    let channel = this.channels.get(name);
    if (!channel) {
      const writes = this.link(name);
      const queue = new AppendQueue(async (values) => {
        for (const send of sends(values)) await writes.use((partition) => partition.append(send));
      });
      this.channels.set(name, (channel = { lookUps: this.link(name), writes, queue }));
    }
    return channel;
  }

  private link(name: TopicName): Link<Partition> {
    const { region } = this.options;
    return new Link(this.options, (kafka) => new Partition(kafka, this.witnesses, topicName(region, name)));
  }

  private requireOpen(): void {
    if (this.closing.signal.aborted) throw new LogUnavailable('The log is closed.');
  }
}

/** Kafka's size limit is on a whole send, so a large record travels alone. */
function* sends(values: readonly string[]): Iterable<string[]> {
  let send: string[] = [];
  let sendBytes = 0;
  for (const value of values) {
    const bytes = Buffer.byteLength(value) + RECORD_OVERHEAD_BYTES;
    if (send.length > 0 && sendBytes + bytes > BATCH_BYTES) {
      yield send;
      [send, sendBytes] = [[], 0];
    }
    send.push(value);
    sendBytes += bytes;
  }
  yield send;
}
