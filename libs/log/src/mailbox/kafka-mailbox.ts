import type { Message } from 'kafkajs';
import { asError, RecordsLost } from '../errors.js';
import { Link } from '../kafka/link.js';
import { checkOptions, type KafkaOptions } from '../kafka/options.js';
import { FETCH_HOLD_MS, Partition } from '../kafka/partition.js';
import { administer, createMissing } from '../kafka/provision.js';
import { fetchBatches } from '../kafka/requests.js';
import { topicName } from '../kafka/settings.js';
import { Witnesses } from '../kafka/witnesses.js';
import type { Mailbox, MailboxTopic, Parcel, Reply, Survey } from './mailbox.js';
import { identify, type TopicIdentity } from './identify.js';
import { readParcel } from './parcel.js';

const BOOKMARK_HEADER = 'drover-bookmark';
const CONTENT_TYPE = { 'content-type': 'application/cloudevents+json; charset=utf-8' };
/** Under Kafka's default limit, which a receipts topic that an operator made may have. */
const FULL_SEND_BYTES = 512 * 1024;
/** More than one `publish` holds, so that a bookmark is found behind one that was cut short. */
const BOOKMARK_LOOK_BACK = 1_000;

export async function connectMailbox(options: KafkaOptions): Promise<Mailbox> {
  checkOptions(options);
  const mailbox = new KafkaMailbox(options);
  // So that producers find the inbox once the API is up. Its reader tries again, and says what is wrong.
  await mailbox.provision().catch((error: unknown) => options.logger.debug({ err: error }, 'No inbox topic yet'));
  return mailbox;
}

class KafkaMailbox implements Mailbox {
  private readonly receipts: Link<Partition>;
  private readonly witnesses: Witnesses;
  private closed = false;

  constructor(private readonly options: KafkaOptions) {
    this.witnesses = new Witnesses(options);
    this.receipts = this.link('receipts', 0);
  }

  provision(): Promise<void> {
    const { region } = this.options;
    return administer(this.options, (admin) => createMissing(admin, region, ['inbox', 'receipts']));
  }

  async survey(): Promise<Survey> {
    const { topicId, partitionCount } = await this.once(0, identityOf);
    const partitions = Array.from({ length: partitionCount }, (_, index) =>
      this.once(index, async (partition) => ({
        first: await partition.offset('first'),
        end: await partition.offset('end'),
      })),
    );
    return { topicId, partitions: await Promise.all(partitions) };
  }

  async *read(survey: Survey, from: readonly number[], signal: AbortSignal): AsyncIterable<Parcel> {
    const links = from.map((_, index) => this.link('inbox', index));
    const hangUp = (): void => links.forEach((link) => link.close());
    signal.addEventListener('abort', hangUp);
    // One fetch for each partition, the oldest first, so that a busy one starves no other.
    const fetches = new Map<Link<Partition>, Promise<[Link<Partition>, Parcel | Error]>>();
    const fetch = (link: Link<Partition>, offset: number): void => {
      const parcel = link.use((partition) => fetchFrom(partition, survey, offset), FETCH_HOLD_MS).catch(asError);
      fetches.delete(link);
      fetches.set(
        link,
        parcel.then((outcome) => [link, outcome]),
      );
    };
    try {
      links.forEach((link, index) => fetch(link, from[index] ?? 0));
      while (!signal.aborted) {
        const [link, parcel] = await Promise.race(fetches.values());
        if (signal.aborted) return;
        if ('message' in parcel) throw parcel;
        yield parcel;
        fetch(link, parcel.next);
      }
    } finally {
      signal.removeEventListener('abort', hangUp);
      hangUp();
    }
  }

  async publish(replies: readonly Reply[], bookmark: string): Promise<void> {
    let [send, bytes]: [Message[], number] = [[], 0];
    for (const [at, { key, value }] of replies.entries()) {
      const last = at === replies.length - 1;
      send.push({ key, value, headers: last ? { ...CONTENT_TYPE, [BOOKMARK_HEADER]: bookmark } : CONTENT_TYPE });
      bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
      if (!last && bytes < FULL_SEND_BYTES) continue;
      const messages = send;
      await this.receipts.use((partition) => partition.produce(messages));
      [send, bytes] = [[], 0];
    }
  }

  lastBookmark(): Promise<string | null> {
    return this.receipts.use(async (partition) => {
      const [first, end] = [await partition.offset('first'), await partition.offset('end')];
      let bookmark: Buffer | undefined;
      for (let from = Math.max(first, end - BOOKMARK_LOOK_BACK); from < end;) {
        const { letters, next } = readParcel(
          await partition.exchange(fetchBatches(partition, from, 0, 'committed')),
          0,
          from,
        );
        for (const { headers } of letters) bookmark = headers.get(BOOKMARK_HEADER) ?? bookmark;
        if (next === from) break;
        from = next;
      }
      return bookmark?.toString() ?? null;
    });
  }

  close(): void {
    this.closed = true;
    this.receipts.close();
    this.witnesses.close();
  }

  private once<Result>(index: number, work: (partition: Partition) => Promise<Result>): Promise<Result> {
    const link = this.link('inbox', index);
    return link.use(work).finally(() => link.close());
  }

  private link(name: MailboxTopic, index: number): Link<Partition> {
    const { region } = this.options;
    const link = new Link(
      this.options,
      (kafka) => new Partition(kafka, this.witnesses, topicName(region, name), index),
    );
    if (this.closed) link.close();
    return link;
  }
}

function identityOf(partition: Partition): Promise<TopicIdentity> {
  return partition.ask((leader) => identify(leader, partition.topic));
}

async function fetchFrom(partition: Partition, survey: Survey, from: number): Promise<Parcel> {
  const fetched = await partition.exchange(fetchBatches(partition, from, FETCH_HOLD_MS, 'committed'), FETCH_HOLD_MS);
  if (fetched.batches.length === 0) await partition.confirmLeader();
  // Asked afterwards, so that what was fetched is known to come from the topic that was surveyed.
  const { topicId, partitionCount } = await identityOf(partition);
  if (topicId !== survey.topicId || partitionCount !== survey.partitions.length) {
    throw new RecordsLost(`${partition.topic} was made again, or given more partitions.`);
  }
  return readParcel(fetched, partition.index, from);
}
