import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, jest } from '@jest/globals';
import { pino, type Logger } from 'pino';
import { readRange } from '../topics/read-range.js';
import type { Batch, TopicName, Topics } from '../topics/topics.js';

jest.setTimeout(180_000);

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function afterThisTest(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp);
}

export async function scratchDirectory(): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), 'drover-log-'));
  afterThisTest(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

export function closedAfterwards<Open extends { close(): unknown }>(open: Open): Open {
  afterThisTest(() => open.close());
  return open;
}

export const quiet = pino({ level: 'silent' });

export function recordingLogger(): { logger: Logger; lines: Record<string, unknown>[] } {
  const lines: Record<string, unknown>[] = [];
  return { logger: pino({}, { write: (line) => void lines.push(JSON.parse(line)) }), lines };
}

export async function until(condition: () => unknown): Promise<void> {
  const deadline = Date.now() + 120_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${String(condition)}`);
    await sleep(10);
  }
}

export async function readAll(topics: Topics, topic: TopicName): Promise<string[]> {
  const range = { from: await topics.firstOffset(topic), end: await topics.endOffset(topic) };
  const values: string[] = [];
  for await (const { value } of readRange(topics, topic, range)) values.push(value);
  return values;
}

export async function take(batches: AsyncIterable<Batch>, count: number): Promise<string[]> {
  const values: string[] = [];
  for await (const batch of batches) {
    if (values.push(...batch.values) >= count) break;
  }
  return values;
}

/** `topics`, with some of its methods replaced. */
export function wrap(topics: Topics, replaced: Partial<Topics>): Topics {
  return {
    append: (topic, values) => topics.append(topic, values),
    firstOffset: (topic) => topics.firstOffset(topic),
    endOffset: (topic) => topics.endOffset(topic),
    follow: (topic, from, signal) => topics.follow(topic, from, signal),
    dropBefore: (topic, offset) => topics.dropBefore(topic, offset),
    close: () => topics.close(),
    ...replaced,
  };
}
