import type { ApiClient } from './api-client.js';
import { DroverProcess } from './drover-process.js';

export interface AgentOptions {
  readonly name?: string;
  readonly nodePool?: string;
  readonly datacenter?: string;
  readonly nodeClass?: string;
  readonly meta?: Readonly<Record<string, string>>;
  readonly cpu?: number;
  readonly memory?: number;
  /** Further flags of `drover agent`. */
  readonly flags?: readonly string[];
}

/** A `drover agent` that the test itself controls: nothing restarts it. */
export class Agent {
  /** The node's id, once it has registered. */
  id = '';
  private process: DroverProcess | undefined;

  constructor(
    private readonly api: ApiClient,
    readonly name: string,
    readonly dataDir: string,
    private readonly options: AgentOptions,
  ) {}

  get output(): string {
    return this.process?.output ?? '';
  }

  /** Starts it, again after `kill` or `stop`, and waits until its node is ready. */
  async start(): Promise<void> {
    const { nodePool, datacenter, nodeClass, meta = {}, cpu = 8_000, memory = 8_192, flags = [] } = this.options;
    const identity = { address: this.api.url, 'data-dir': this.dataDir, name: this.name };
    const traits = { 'node-pool': nodePool, datacenter, 'node-class': nodeClass, cpu, memory, disk: 51_200 };
    const given = Object.entries({ ...identity, ...traits }).filter(([, value]) => value !== undefined);
    const args = [
      ...given.map(([flag, value]) => `--${flag}=${value}`),
      ...Object.entries(meta).map(([key, value]) => `--meta=${key}=${value}`),
    ];
    const agent = (this.process = new DroverProcess(['agent', ...args, ...flags]));
    await agent.until(`${this.name} to be ready`, async () => {
      const node = (await this.api.nodes()).find(({ Name, Status }) => Name === this.name && Status === 'ready');
      this.id = node?.ID ?? this.id;
      return node && agent.output.includes('agent is up');
    });
  }

  /** `kill -9`. Its tasks run on. */
  async kill(): Promise<void> {
    await this.process?.signal('SIGKILL');
  }

  /** SIGTERM. Its tasks run on. */
  async stop(): Promise<void> {
    await this.process?.signal('SIGTERM');
  }

  /** Ends the agent and its tasks, as when the machine loses power. */
  async powerOff(): Promise<void> {
    await this.kill();
    const { stopAllTasks } = await import('#apps/agent');
    await stopAllTasks(this.dataDir);
  }
}
