/** `node-N` is one of the stack's own agents. */
export type ServiceName = 'api' | 'reconciler' | 'drainer' | 'kafka' | 'postgres' | `node-${number}`;

export interface ClusterOptions {
  /** How many nodes to start with, named node-1 and so on. Three unless given. */
  readonly nodes?: number;
  /** Further flags of `drover dev`. Compose takes --node-timeout, --collect-after and --snapshot-every. */
  readonly flags?: readonly string[];
}

/** What runs a cluster's processes: `drover dev`, or docker compose. */
export interface Runner {
  readonly url: string;
  /** How many of the wanted nodes it runs itself. */
  readonly nodes: number;
  start(): Promise<void>;
  killService(name: ServiceName): Promise<void>;
  crashAndRestart(): Promise<void>;
  logs(): Promise<string>;
  stop(): Promise<void>;
}
