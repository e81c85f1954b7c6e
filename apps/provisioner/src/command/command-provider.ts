import { MACHINE_ID, withAddresses, type MachineOrder, type Provider } from '../provider.js';
import { runScript, type ScriptRun } from './run-script.js';

/** A cloud's API limits its callers. */
const POLL_MS = 2_000;
const MAX_QUOTED_CHARS = 100;

export interface CommandProviderOptions {
  readonly scripts: { readonly create: string; readonly list: string; readonly delete: string };
  readonly timeoutMs: number;
  /** Where members join, after any addresses from the spec. */
  readonly addresses: readonly string[];
  /** Kills the scripts that are running. */
  readonly signal: AbortSignal;
}

function variablesOf(order: MachineOrder): Record<string, string> {
  return {
    DROVER_MEMBER_ID: order.ID,
    DROVER_MEMBER_NAME: order.Name,
    DROVER_MEMBER_POOL: order.Pool,
    DROVER_MEMBER_NODE_POOL: order.NodePool,
    DROVER_MEMBER_DATACENTER: order.Datacenter,
    DROVER_MEMBER_CPU: String(order.Resources.CPU),
    DROVER_MEMBER_MEMORY_MB: String(order.Resources.MemoryMB),
    DROVER_MEMBER_DISK_MB: String(order.Resources.DiskMB),
    DROVER_MEMBER_JOIN_ADDRESSES: order.JoinAddresses.join(),
  };
}

/** A listing confirms that machines are gone, so one that cannot be read must not pass for an empty one. */
function idsIn(output: string): string[] {
  const lines = output.split('\n').flatMap((line) => line.trim() || []);
  const odd = lines.find((line) => !MACHINE_ID.test(line));
  if (odd === undefined) return [...new Set(lines)];
  throw new Error(`the script must print one id a line, not ${JSON.stringify(odd.slice(0, MAX_QUOTED_CHARS))}`);
}

/** Machines that the operator's own scripts make, list and delete. */
export class CommandProvider implements Provider {
  readonly pollMs = POLL_MS;
  readonly lateMs: number;

  constructor(private readonly options: CommandProviderOptions) {
    this.lateMs = 2 * options.timeoutMs;
  }

  async create(asked: MachineOrder): Promise<void> {
    const order = withAddresses(asked, this.options.addresses);
    await this.run('create', { input: `${JSON.stringify(order)}\n`, variables: variablesOf(order) });
  }

  async delete(ID: string): Promise<void> {
    await this.run('delete', { input: `${JSON.stringify({ ID })}\n`, variables: { DROVER_MEMBER_ID: ID } });
  }

  async list(): Promise<string[]> {
    return idsIn(await this.run('list', { wantsOutput: true }));
  }

  private run(call: keyof CommandProviderOptions['scripts'], details: Partial<ScriptRun>): Promise<string> {
    const { scripts, timeoutMs, signal } = this.options;
    return runScript({ ...details, script: scripts[call], timeoutMs, signal });
  }
}
