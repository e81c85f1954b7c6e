import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import { makeDirectory } from '#libs/durable';
import { lockDirectory, type Unlock } from '#libs/lock';
import { asError, LogDamaged, LogUnavailable } from '../errors.js';
import type { Batch, TopicName, Topics } from '../topics/topics.js';
import { either } from '../waiting.js';
import { DiskTopic } from './disk-topic.js';
import { inspectTopic, type Inspection } from './inspect.js';
import type { LocalTopic } from './local-topic.js';
import { MemoryTopic } from './memory-topic.js';

/** Small enough to check in memory in one go, and to give the space of old snapshots back soon. */
const SEGMENT_BYTES = 16 * 1024 * 1024;

/** Opens, or makes, a region's topics in `directory`, which stays locked until they are closed. */
export async function openFileTopics(
  directory: string,
  logger?: Logger,
  segmentBytes: number = SEGMENT_BYTES,
): Promise<Topics> {
  const root = resolve(directory);
  await makeDirectory(root);
  const unlock = await lockDirectory(root);
  const opened: LocalTopic[] = [];
  const open = async (name: TopicName, found: Inspection | null): Promise<LocalTopic> => {
    const topic = await DiskTopic.open({ name, directory: join(root, name), segmentBytes, logger }, found);
    opened.push(topic);
    return topic;
  };
  try {
    // Both are inspected before either is mended, so that damage leaves every file as it was.
    const events = await inspect(join(root, 'events'), 'Restore the directory from a backup.');
    const snapshots = await inspect(
      join(root, 'snapshots'),
      'Delete its folder: snapshots are made again from events.',
    );
    if (snapshots && !events) throw new LogDamaged(`${join(root, 'events')} is missing, and it held the history.`);
    return new FileTopics(unlock, {
      events: await open('events', events),
      snapshots: await open('snapshots', snapshots),
      commands: new MemoryTopic('commands'),
      signals: new MemoryTopic('signals'),
      relay: new MemoryTopic('relay'),
    });
  } catch (error) {
    await Promise.allSettled(opened.map((topic) => topic.close()));
    await unlock();
    throw error;
  }
}

function inspect(directory: string, remedy: string): Promise<Inspection | null> {
  return inspectTopic(directory).catch((error: unknown) => {
    throw error instanceof LogDamaged ? new LogDamaged(`${error.message} Nothing was changed. ${remedy}`) : error;
  });
}

class FileTopics implements Topics {
  readonly singleProcess = true;
  writeFailure: string | undefined;
  private readonly closing = new AbortController();
  private closed: Promise<void> | undefined;

  constructor(
    private readonly unlock: Unlock,
    private readonly topics: Readonly<Record<TopicName, LocalTopic>>,
  ) {}

  async append(name: TopicName, values: readonly string[]): Promise<void> {
    const appended = this.topic(name).append(values);
    if (name === 'events') {
      appended.then(
        () => (this.writeFailure = undefined),
        (error: unknown) => (this.writeFailure = error instanceof RangeError ? undefined : asError(error).message),
      );
    }
    return appended;
  }

  async firstOffset(name: TopicName): Promise<number> {
    return this.topic(name).first;
  }

  async endOffset(name: TopicName): Promise<number> {
    return this.topic(name).end;
  }

  async follow(name: TopicName, from: number | 'end', signal?: AbortSignal): Promise<AsyncIterable<Batch>> {
    const topic = this.topic(name);
    return topic.follow(from === 'end' ? topic.end : from, either(this.closing.signal, signal));
  }

  async dropBefore(name: TopicName, offset: number): Promise<void> {
    const topic = this.topic(name);
    if (offset > topic.end) throw new RangeError(`The ${name} topic ends at ${topic.end}, before offset ${offset}.`);
    return topic.dropBefore(offset);
  }

  close(): Promise<void> {
    this.closing.abort();
    return (this.closed ??= Promise.allSettled(Object.values(this.topics).map((topic) => topic.close())).then(
      this.unlock,
    ));
  }

  private topic(name: TopicName): LocalTopic {
    if (this.closing.signal.aborted) throw new LogUnavailable('The log is closed.');
    return this.topics[name];
  }
}
