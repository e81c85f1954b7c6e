import { pino } from 'pino';
import { openKafkaTopics, type Topics } from '#libs/log';
import { until } from '../support/until.js';

/** The harness's own copy of `events`, read past the proxies. */
export class Transcript {
  /** The instance name of the present writer. */
  writer = '';
  private epoch = 0;
  private failure: unknown;

  private constructor(private readonly topics: Topics) {
    this.follow().catch((error: unknown) => (this.failure = error));
  }

  static async open(brokers: string[], region: string): Promise<Transcript> {
    return new Transcript(await openKafkaTopics({ brokers, region, logger: pino({ level: 'silent' }) }));
  }

  /** What Kafka holds now, read afresh, so that a record that was seen and then lost counts as lost. */
  async readAgain(): Promise<string[]> {
    if (this.failure) throw this.failure;
    const end = await until(() => this.topics.endOffset('events'), { what: "the log's end" });
    const records: string[] = [];
    for await (const { values } of await this.topics.follow('events', 0)) if (records.push(...values) >= end) break;
    return records;
  }

  close(): Promise<void> {
    return this.topics.close();
  }

  private async follow(): Promise<void> {
    for await (const { values } of await this.topics.follow('events', 0)) {
      for (const value of values) {
        const { type, replaces, instance } = JSON.parse(value) as { type: string; replaces: number; instance: string };
        if (type === 'takeover' && replaces === this.epoch) [this.epoch, this.writer] = [replaces + 1, instance];
      }
    }
  }
}
