import kafkajs, { type Admin } from 'kafkajs';
import type { MailboxTopic } from '../mailbox/mailbox.js';
import { TOPIC_NAMES, type TopicName } from '../topics/topics.js';
import { Link } from './link.js';
import type { KafkaAccess } from './options.js';
import { newTopic, objections, topicName, type FoundTopic } from './settings.js';

/** Making a topic, or deleting from one, waits for other brokers. */
const ADMIN_HOLD_MS = 5_000;

export function administer<Result>(access: KafkaAccess, work: (admin: Admin) => Promise<Result>): Promise<Result> {
  const link = new Link(access, (kafka) => kafka.admin({ retry: { retries: 0 } }));
  return link.use(work, ADMIN_HOLD_MS).finally(() => link.close());
}

export async function createMissing(
  admin: Admin,
  region: string,
  names: readonly (TopicName | MailboxTopic)[],
): Promise<void> {
  const existing = new Set(await admin.listTopics());
  const missing = names.filter((name) => !existing.has(topicName(region, name)));
  if (missing.length === 0) return;
  const { brokers } = await admin.describeCluster();
  // Losing the race to another service is no error to kafkajs.
  const topics = missing.map((name) => newTopic(region, name, brokers.length));
  await admin.createTopics({ topics, waitForLeaders: false });
}

/** Makes the topics that are missing, and says what is wrong with any of them. */
export async function provision(admin: Admin, region: string): Promise<string[]> {
  await createMissing(admin, region, TOPIC_NAMES);
  const refusals: string[] = [];
  for (const name of TOPIC_NAMES) {
    const found = objections(name, await describe(admin, region, name));
    if (found.length > 0) refusals.push(`Drover refuses the topic ${topicName(region, name)}: ${found.join('; ')}.`);
  }
  return refusals;
}

async function describe(admin: Admin, region: string, name: TopicName): Promise<FoundTopic> {
  const topic = topicName(region, name);
  const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
  const { resources } = await admin.describeConfigs({
    resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic }],
    includeSynonyms: false,
  });
  const partitions = topics[0]?.partitions ?? [];
  return {
    partitions: partitions.length,
    replicas: partitions[0]?.replicas.length ?? 0,
    settings: new Map(resources[0]?.configEntries.map((entry) => [entry.configName, entry.configValue])),
  };
}
