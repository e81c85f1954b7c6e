import type { Logger } from 'pino';
import type { Mailbox, RegionLog } from '#libs/log';
import type { DatabaseLocation } from '#libs/projections';

export interface ApiOptions {
  readonly log: RegionLog;
  readonly host: string;
  /** Zero picks a free one. */
  readonly port: number;
  readonly database: DatabaseLocation;
  /** By default, the log's own region. */
  readonly authoritativeRegion?: string;
  /** The base URL of each other region's API. */
  readonly peers?: ReadonlyMap<string, string>;
  /** The inbox and receipts topics, on Kafka. */
  readonly mailbox?: Mailbox;
  /** The secret that variables are encrypted with. Without one, they are refused. */
  readonly variablesKey?: string;
  readonly version: string;
  readonly logger: Logger;
}

// What Nest injects these by, since an interface cannot stand for itself.
export const OPTIONS = Symbol('ApiOptions');
export const REGION_LOG = Symbol('RegionLog');
export const LOGGER = Symbol('Logger');
