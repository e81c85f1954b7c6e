import type { Logger } from 'pino';
import type { Mailbox, RegionLog } from '#libs/log';
import type { DatabaseLocation } from '#libs/projections';
import type { TlsFiles } from '#libs/transport';
import type { ServerTls } from './tls/secure-server.js';

export interface ApiOptions {
  readonly log: RegionLog;
  readonly host: string;
  /** Zero picks a free one. */
  readonly port: number;
  /** The DNS names that requests may give, besides `localhost` and those in the certificate. */
  readonly allowedHosts?: readonly string[];
  readonly tls?: ServerTls;
  /** For peers with `https://` addresses. */
  readonly peerTls?: TlsFiles;
  readonly database: DatabaseLocation;
  /** By default, the log's own region. */
  readonly authoritativeRegion?: string;
  /** The base URL of each other region's API. */
  readonly peers?: ReadonlyMap<string, string>;
  /** The inbox and receipts topics, on Kafka. */
  readonly mailbox?: Mailbox;
  /** Reads the secrets that variables are encrypted with, oldest first. Without any, variables are refused. */
  readonly variablesKeys?: () => readonly string[];
  /** Enforce ACLs even before a bootstrap. After one they are always enforced. */
  readonly acl?: boolean;
  /** Allows one more bootstrap, if it is the index of the last. */
  readonly aclResetIndex?: number;
  /** The policy that messages of the inbox topic act under. */
  readonly inboxPolicy?: string;
  /** The secret that this region shows other regions, if there is one at present. */
  readonly replicationToken?: () => string | undefined;
  /** A secret that lets nodes join and lists them, and is no token of the log's. For `drover dev`. */
  readonly joinToken?: string;
  readonly version: string;
  readonly logger: Logger;
}

// What Nest injects these by, since an interface cannot stand for itself.
export const OPTIONS = Symbol('ApiOptions');
export const REGION_LOG = Symbol('RegionLog');
export const LOGGER = Symbol('Logger');
