/** `node-N` is one of the stack's own agents. */
export type ServiceName = 'api' | 'reconciler' | 'drainer' | 'provisioner' | 'kafka' | 'postgres' | `node-${number}`;

export interface ClusterOptions {
  /** How many nodes to start with, named node-1 and so on. Three unless given. */
  readonly nodes?: number;
  /** Further flags of `drover dev`. Compose takes --node-timeout, --collect-after and --snapshot-every. */
  readonly flags?: readonly string[];
  /** The API's port, from `freePort`, so that two regions can name each other. Not on compose. */
  readonly port?: number;
  /** Further variables for `drover dev`. Not on compose. */
  readonly env?: Readonly<Record<string, string>>;
}

/** What runs a cluster's processes: `drover dev`, or docker compose. */
export interface Runner {
  readonly url: string;
  /** How many of the wanted nodes it runs itself. */
  readonly nodes: number;
  start(): Promise<void>;
  killService(name: ServiceName): Promise<void>;
  crashAndRestart(): Promise<void>;
  /** Takes the control plane down, and leaves tasks running, until the next `start`. */
  halt(): Promise<void>;
  logs(): Promise<string>;
  stop(): Promise<void>;
}
