import { LogUnavailable } from '../errors.js';
import type { TopicName, Topics } from './topics.js';

export interface Range {
  readonly from: number;
  /** The first offset that is not read. */
  readonly end: number;
}

/** Every record of a range that has already been written. */
export async function* readRange(
  topics: Topics,
  topic: TopicName,
  { from, end }: Range,
  signal?: AbortSignal,
): AsyncIterable<{ offset: number; value: string }> {
  if (from >= end) return;
  let offset = from;
  for await (const batch of await topics.follow(topic, from, signal)) {
    for (const value of batch.values) {
      yield { offset, value };
      if (++offset === end) return;
    }
  }
  throw new LogUnavailable(`Reading the ${topic} topic was stopped at offset ${offset}.`);
}

export async function readRecord(topics: Topics, topic: TopicName, offset: number): Promise<string> {
  let found = '';
  for await (const { value } of readRange(topics, topic, { from: offset, end: offset + 1 })) found = value;
  return found;
}
