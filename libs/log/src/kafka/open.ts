import type { Mailbox } from '../mailbox/mailbox.js';
import type { Topics } from '../topics/topics.js';
import type { KafkaOptions } from './options.js';

/** Waits for the brokers, makes the region's topics if they are missing, and refuses any that is set up unsafely. */
export async function openKafkaTopics(options: KafkaOptions): Promise<Topics> {
  // The embedded stack does not pay for loading kafkajs.
  const { connectTopics } = await import('./kafka-topics.js');
  return connectTopics(options);
}

/** Makes the region's inbox and receipts topics if they are missing. Call it once Kafka has been reached. */
export async function openKafkaMailbox(options: KafkaOptions): Promise<Mailbox> {
  const { connectMailbox } = await import('../mailbox/kafka-mailbox.js');
  return connectMailbox(options);
}
