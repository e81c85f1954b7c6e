import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import kafkajs, { type Admin, type Message, type Producer } from 'kafkajs';
import { findKafka } from '../../../apps/cli/src/dev/kafka-programs.js';
import { until } from '../../support/until.js';

export const INBOX = 'drover.global.inbox';
export const RECEIPTS = 'drover.global.receipts';

export async function output(command: string, args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)(command, args, { maxBuffer: 1 << 26 });
  running.child.stdin?.end(input);
  return (await running).stdout;
}

/** Outsiders' ways to a region's topics: kafkajs, kcat and Kafka's Java producer. */
export class Producers {
  readonly admin: Admin;
  private readonly producer: Producer;
  /** The offset of the first receipt that `receiptsThrough` has not returned. */
  private seen = 0;

  constructor(readonly broker: string) {
    const kafka = new kafkajs.Kafka({ brokers: [broker], logLevel: kafkajs.logLevel.NOTHING });
    this.admin = kafka.admin();
    this.producer = kafka.producer();
  }

  async connect(): Promise<void> {
    await Promise.all([this.admin.connect(), this.producer.connect()]);
  }

  async disconnect(): Promise<void> {
    await Promise.all([this.admin.disconnect(), this.producer.disconnect()]);
  }

  /** One gzipped batch. Returns its first offset. */
  async raw(messages: Message[], partition = 0): Promise<number> {
    const batch = messages.map((message) => ({ partition, ...message }));
    const [sent] = await this.producer.send({
      topic: INBOX,
      messages: batch,
      compression: kafkajs.CompressionTypes.GZIP,
    });
    return Number(sent?.baseOffset);
  }

  send(events: object[], partition = 0): Promise<number> {
    return this.raw(
      events.map((event) => ({ value: JSON.stringify(event) })),
      partition,
    );
  }

  async kcat(values: unknown[], ...flags: string[]): Promise<void> {
    const lines = values.map((value) => `${JSON.stringify(value)}\n`).join('');
    await output('kcat', ['-P', '-b', this.broker, '-t', INBOX, '-p', '0', ...flags], lines);
  }

  async java(sends: { codec: string; ending: string; events: object[] }[]): Promise<void> {
    const { java, classpath } = await findKafka();
    const source = fileURLToPath(new URL('Produce.java', import.meta.url));
    const lines = sends.map(({ codec, ending, events }) =>
      [codec, ending, ...events.map((event) => JSON.stringify(event))].join('\t'),
    );
    await output(java, ['-XX:TieredStopAtLevel=1', '-cp', classpath, source, this.broker, INBOX], lines.join('\n'));
  }

  /** Waits for a receipt with this key, and returns all that have come since the last call. */
  async receiptsThrough(key: string) {
    const receipts = await until(
      async () => {
        const flags = [
          '-C',
          '-b',
          this.broker,
          '-t',
          RECEIPTS,
          '-o',
          String(this.seen),
          '-e',
          '-J',
          '-X',
          'fetch.wait.max.ms=10',
        ];
        const records = (await output('kcat', flags))
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line));
        return records.some((record) => record.key === key) && records;
      },
      { what: `the receipt of ${key}` },
    );
    this.seen += receipts.length;
    return receipts.map((record) => ({
      key: record.key,
      event: JSON.parse(record.payload),
      ...JSON.parse(record.payload).data,
    }));
  }
}
