import type { Logger } from 'pino';
import type { Topics } from '../topics/topics.js';

export interface KafkaOptions {
  /** Each as `host:port`. */
  readonly brokers: readonly string[];
  readonly region: string;
  readonly logger: Logger;
  /** How long to wait for the brokers: two minutes, unless given. */
  readonly waitMs?: number;
  /** Gives up that wait. */
  readonly signal?: AbortSignal;
}
