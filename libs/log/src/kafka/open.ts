import type { Topics } from '../topics/topics.js';
import type { KafkaOptions } from './options.js';

/** Waits for the brokers, makes the region's topics if they are missing, and refuses any that is set up unsafely. */
export async function openKafkaTopics(options: KafkaOptions): Promise<Topics> {
  // The embedded stack does not pay for loading kafkajs.
  const { connectTopics } = await import('./kafka-topics.js');
  return connectTopics(options);
}
