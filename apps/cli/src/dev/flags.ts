import type { AclFlags } from '../flags/acl.js';
import type { DriverFlags } from '../flags/drivers.js';
import type { ListenerFlags } from '../flags/listener.js';
import type { RegionFlags } from '../flags/region.js';
import type { ScriptFlags } from '../flags/scripts.js';
import type { ProcessFlags, WriterFlags } from '../flags/shared.js';
import type { VariablesKeyFlags } from '../flags/variables-key.js';

export interface DevFlags
  extends AclFlags, DriverFlags, ListenerFlags, VariablesKeyFlags, ProcessFlags, RegionFlags, ScriptFlags, WriterFlags {
  readonly dataDir: string;
  readonly port: number;
  readonly nodes: number;
  readonly kafka: boolean;
  readonly kafkaPort?: number;
  readonly example: boolean;
  readonly stopLeftovers: boolean;
}

/** Where this machine reaches the API. */
export function apiHost({ bind }: Pick<DevFlags, 'bind'>): string {
  return bind === '0.0.0.0' ? '127.0.0.1' : bind === '::' ? '::1' : bind;
}

export function apiUrl(flags: Pick<DevFlags, 'bind' | 'port' | 'tlsCert'>): string {
  const host = apiHost(flags);
  return `${flags.tlsCert ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${flags.port}`;
}
