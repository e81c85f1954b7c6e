import type { TlsFiles } from '#libs/transport';
import type { AclOptions } from '../flags/acl.js';
import type { Listener } from '../flags/listener.js';
import type { Lifetime } from '../service/lifetime.js';
import type { DataDirectory } from './data-directory.js';
import type { DevFlags } from './flags.js';
import type { DevRecord } from './record.js';
import type { Supervisor } from './supervisor.js';

/** What the parts of one run of `drover dev` share. */
export interface Dev {
  readonly flags: DevFlags;
  readonly access: AclOptions;
  readonly listener: Listener;
  /** For dev's own requests to its API. */
  readonly clientTls: TlsFiles | undefined;
  readonly lifetime: Lifetime;
  readonly directory: DataDirectory;
  readonly record: DevRecord;
  readonly supervisor: Supervisor;
  readonly say: (line: string) => void;
}
