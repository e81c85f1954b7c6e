import type { Logger } from 'pino';
import type { Allowances } from '#libs/domain';
import type { TlsFiles } from '#libs/transport';

export interface HostVolume {
  readonly name: string;
  readonly path: string;
  readonly readOnly: boolean;
}

export interface AgentOptions {
  /** URLs of API instances, tried in turn. */
  readonly addresses: readonly string[];
  /** For those with `https://`. */
  readonly tls?: TlsFiles;
  readonly dataDir: string;
  /** The secret of a token that may write nodes, for joining where ACLs are on. */
  readonly token?: string;
  readonly name: string;
  readonly nodePool: string;
  readonly datacenter: string;
  readonly nodeClass?: string;
  /** The member of a managed pool that this machine was made as. */
  readonly memberId?: string;
  readonly meta?: Readonly<Record<string, string>>;
  /** Unless given, the local address of the connection to the API. */
  readonly advertiseAddress?: string;
  /** These three are detected unless given. */
  readonly cpuMhz?: number;
  readonly memoryMiB?: number;
  readonly diskMiB?: number;
  readonly rawExec: boolean;
  /** Whether to offer `exec`, where the host can isolate. */
  readonly exec?: boolean;
  /** The cgroup below which `exec` makes its tasks', as /proc/self/cgroup writes it. By default, the agent's own. */
  readonly cgroupParent?: string;
  /** The Docker engine's address. Without one, the driver is off. */
  readonly dockerHost?: string;
  /** A Docker `config.json` with credentials for registries. */
  readonly dockerAuthFile?: string;
  readonly allow?: Allowances;
  readonly hostVolumes?: readonly HostVolume[];
  readonly version: string;
  readonly logger: Logger;
}
