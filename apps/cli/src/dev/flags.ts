import type { AclFlags } from '../flags/acl.js';
import type { DriverFlags } from '../flags/drivers.js';
import type { RegionFlags } from '../flags/region.js';
import type { ScriptFlags } from '../flags/scripts.js';
import type { ProcessFlags, WriterFlags } from '../flags/shared.js';
import type { VariablesKeyFlags } from '../flags/variables-key.js';

export interface DevFlags
  extends AclFlags, DriverFlags, VariablesKeyFlags, ProcessFlags, RegionFlags, ScriptFlags, WriterFlags {
  readonly dataDir: string;
  readonly port: number;
  readonly nodes: number;
  readonly kafka: boolean;
  readonly kafkaPort?: number;
  readonly example: boolean;
  readonly stopLeftovers: boolean;
}

/** Where this machine reaches the API. */
export function apiUrl({ bind, port }: Pick<DevFlags, 'bind' | 'port'>): string {
  const host = bind === '0.0.0.0' ? '127.0.0.1' : bind === '::' ? '::1' : bind;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
