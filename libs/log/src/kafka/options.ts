import type { Logger } from 'pino';
import type { KafkaSecurity } from './security.js';

export interface KafkaAccess {
  /** Each as `host:port`. */
  readonly brokers: readonly string[];
  readonly security?: KafkaSecurity | undefined;
}

export interface KafkaOptions extends KafkaAccess {
  readonly region: string;
  readonly logger: Logger;
  /** How long to wait for the brokers: two minutes, unless given. */
  readonly waitMs?: number;
  /** Gives up that wait. */
  readonly signal?: AbortSignal;
}

export function checkOptions({ brokers, region }: KafkaOptions): void {
  if (!/^[\w-]{1,200}$/.test(region)) {
    throw new Error(`The region ${JSON.stringify(region)} cannot name a topic: use letters, digits, "-" and "_".`);
  }
  if (brokers.length === 0) throw new Error('Name at least one Kafka broker, as host:port.');
  for (const broker of brokers) {
    const port = Number(/^[^\s:]+:(\d+)$/.exec(broker)?.[1]);
    if (!(port >= 1 && port <= 65_535)) throw new Error(`The Kafka broker ${JSON.stringify(broker)} is not host:port.`);
  }
}
