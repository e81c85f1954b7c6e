import type { ITopicConfig } from 'kafkajs';
import { RECEIPT_RETENTION_MS } from '#libs/domain';
import type { MailboxTopic } from '../mailbox/mailbox.js';
import { MAX_RECORD_BYTES, type TopicName } from '../topics/topics.js';

/** The largest record, and room for Kafka's framing. */
const MESSAGE_BYTES = MAX_RECORD_BYTES + 64 * 1024;
const MAX_REPLICAS = 3;
/** Nobody reads a command or a signal that is this old. */
const PASSING_RETENTION_MS = 10 * 60_000;
/** Kafka frees space a segment at a time. */
const SHORT_SEGMENT_BYTES = 64 * 1024 * 1024;
/** A broker that was killed checks all of its last segment before it serves, and by default that is a gigabyte. */
const EVENTS_SEGMENT_BYTES = 128 * 1024 * 1024;
/** A whole migrating disk may pass through the relay, and each record is read within moments. */
const RELAY_RETENTION_BYTES = 4 * SHORT_SEGMENT_BYTES;
const DAY_MS = 24 * 3_600_000;

type Settings = Readonly<Record<string, string | number>>;

export function topicName(region: string, name: TopicName | MailboxTopic): string {
  return `drover.${region}.${name}`;
}

function ownSettings(name: TopicName | MailboxTopic, replicas: number): Settings {
  const forEver = { 'retention.ms': -1, 'retention.bytes': -1 };
  const durable: Settings = replicas === 1 ? { 'flush.messages': 1 } : {};
  if (name === 'events') return { ...forEver, ...durable, 'segment.bytes': EVENTS_SEGMENT_BYTES };
  if (name === 'inbox' || name === 'receipts') {
    return { 'retention.ms': RECEIPT_RETENTION_MS, 'retention.bytes': -1, 'segment.ms': DAY_MS, ...durable };
  }
  if (name === 'snapshots') return { ...forEver, 'segment.bytes': SHORT_SEGMENT_BYTES };
  return {
    'retention.ms': PASSING_RETENTION_MS,
    'segment.ms': PASSING_RETENTION_MS,
    'segment.bytes': SHORT_SEGMENT_BYTES,
    ...(name === 'relay' && { 'retention.bytes': RELAY_RETENTION_BYTES }),
  };
}

export function newTopic(region: string, name: TopicName | MailboxTopic, brokerCount: number): ITopicConfig {
  const replicas = Math.min(brokerCount, MAX_REPLICAS);
  const settings: Settings = {
    'cleanup.policy': 'delete',
    'compression.type': 'producer',
    'max.message.bytes': MESSAGE_BYTES,
    // Retention goes by the broker's clock, and a sender's wrong one gets no record refused.
    'message.timestamp.type': 'LogAppendTime',
    'min.insync.replicas': Math.min(replicas, 2),
    'unclean.leader.election.enable': 'false',
    ...ownSettings(name, replicas),
  };
  return {
    topic: topicName(region, name),
    numPartitions: 1,
    replicationFactor: replicas,
    configEntries: Object.entries(settings).map(([key, value]) => ({ name: key, value: String(value) })),
  };
}

export interface FoundTopic {
  readonly partitions: number;
  readonly replicas: number;
  readonly settings: ReadonlyMap<string, string>;
}

/** What stops Drover from using a topic, each with its remedy. */
export function objections(name: TopicName, { partitions, replicas, settings }: FoundTopic): string[] {
  const found: string[] = [];
  const demand = (key: string, wanted: string, otherwise: string, holds = settings.get(key) === wanted): void => {
    if (!holds) found.push(`${key} is ${settings.get(key)}, so ${otherwise}: set it to ${wanted}`);
  };
  const fits = Number(settings.get('max.message.bytes')) >= MESSAGE_BYTES;
  const readable = ['producer', 'uncompressed', 'gzip'].includes(settings.get('compression.type') ?? 'producer');
  demand('max.message.bytes', `${MESSAGE_BYTES} or more`, 'a large record would not fit', fits);
  demand('compression.type', 'producer', 'Drover could not read it', readable);
  demand('cleanup.policy', 'delete', 'records could be compacted away');
  if (name !== 'events') return found;

  if (partitions !== 1) found.push(`it has ${partitions} partitions, so history would have no order: it needs 1`);
  demand('retention.ms', '-1', 'old history would be deleted');
  demand('retention.bytes', '-1', 'old history would be deleted');
  demand('unclean.leader.election.enable', 'false', 'a replica that lacks commits could lead');
  if (Math.min(replicas, Number(settings.get('min.insync.replicas'))) < 2) {
    const remedy = replicas === 1 ? '1' : '1, or set min.insync.replicas to 2';
    demand('flush.messages', remedy, 'one power cut could lose commits', settings.get('flush.messages') === '1');
  }
  return found;
}
