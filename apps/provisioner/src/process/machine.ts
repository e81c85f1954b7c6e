import { spawn } from 'node:child_process';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { z } from 'zod';
import { decode } from '#libs/domain';
import { inheritedEnvironment, MACHINE_ID, machineOrderSchema, withAddresses, type MachineOrder } from '../provider.js';

const identitySchema = z.object({ pid: z.int().min(2), started: z.string() });
type Identity = z.infer<typeof identitySchema>;

const recordSchema = z.object({
  order: machineOrderSchema,
  agent: identitySchema,
  /** Switched off on purpose, and to be switched on again. */
  suspended: z.boolean(),
});
type MachineRecord = z.infer<typeof recordSchema>;

/** Becomes the agent, under the same pid, only on our word. If we die first it leaves, so none runs unrecorded. */
const HOLD = 'read -r go && exec "$@" </dev/null';

/** What the `drover` command lends the provider. Each call ends in bounded time. */
export interface LocalSystem {
  /** The program and first arguments that run `drover`. */
  readonly drover: readonly string[];
  /** The `DROVER_*` settings of every member's agent, such as its drivers. */
  readonly agentVariables?: Readonly<Record<string, string>>;
  /** Names the process that has this pid now, in a way that no later one shares. */
  identify(pid: number): Identity | undefined;
  kill(identity: Identity): Promise<void>;
  stopAllTasks(agentDataDir: string): Promise<void>;
}

function agentArguments(order: MachineOrder, dataDir: string): string[] {
  return [
    'agent',
    `--member-id=${order.ID}`,
    `--name=${order.Name}`,
    `--node-pool=${order.NodePool}`,
    `--datacenter=${order.Datacenter}`,
    `--cpu=${order.Resources.CPU}`,
    `--memory=${order.Resources.MemoryMB}`,
    `--disk=${order.Resources.DiskMB}`,
    `--data-dir=${dataDir}`,
    ...order.JoinAddresses.map((address) => `--address=${address}`),
  ];
}

/** One member's directory, and the agent that runs in it. */
export class Machine {
  private readonly directory: string;
  private readonly recordFile: string;
  private readonly dataDir: string;

  constructor(
    private readonly root: string,
    readonly id: string,
    private readonly system: LocalSystem,
  ) {
    if (!MACHINE_ID.test(id)) throw new Error(`${JSON.stringify(id)} cannot name a machine`);
    this.directory = join(root, id);
    this.recordFile = join(this.directory, 'machine.json');
    this.dataDir = join(this.directory, 'agent');
  }

  /** Dead and half-made ones too. */
  static allIn(root: string, system: LocalSystem): Machine[] {
    const entries = existsSync(root) ? readdirSync(root, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isDirectory() && MACHINE_ID.test(entry.name))
      .map(({ name }) => new Machine(root, name, system));
  }

  /** Finishes the removals that a kill cut short. */
  static async sweep(root: string): Promise<void> {
    const remains = readdirSync(root).filter((name) => name.startsWith('.deleted-'));
    await Promise.all(remains.map((name) => rm(join(root, name), { recursive: true, force: true })));
  }

  isRunning(): boolean {
    const agent = this.read()?.agent;
    return agent !== undefined && this.system.identify(agent.pid)?.started === agent.started;
  }

  /** In a session of its own, so that nothing that ends us reaches it. Synchronous, so that no other call interleaves. */
  start(order: MachineOrder, addresses: readonly string[]): void {
    mkdirSync(this.directory, { recursive: true });
    const agent = [...this.system.drover, ...agentArguments(withAddresses(order, addresses), this.dataDir)];
    // So that a task can run `node`, as on dev's own nodes.
    const PATH = [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
    const log = openSync(join(this.directory, 'agent.log'), 'a');
    const child = spawn('/bin/sh', ['-c', HOLD, 'drover-member', ...agent], {
      cwd: this.directory,
      env: { ...inheritedEnvironment(), ...this.system.agentVariables, PATH },
      detached: true,
      stdio: ['pipe', log, log],
    });
    closeSync(log);
    child.on('error', () => undefined).unref(); // It then has no pid.
    child.stdin?.on('error', () => undefined); // One that has died is simply not listed.
    try {
      const identity = child.pid === undefined ? undefined : this.system.identify(child.pid);
      if (!identity) throw new Error('cannot start a process for the agent');
      this.write({ order, agent: identity, suspended: false });
      child.stdin?.write('\n');
    } finally {
      child.stdin?.end();
    }
  }

  async suspend(): Promise<void> {
    const record = this.read();
    try {
      if (record && this.isRunning()) this.write({ ...record, suspended: true });
    } finally {
      await this.powerOff(); // A full disk must not leave it running.
    }
  }

  async resume(addresses: readonly string[]): Promise<void> {
    const record = this.read();
    if (!record?.suspended) return;
    await this.system.kill(record.agent); // In case its suspension was cut short.
    this.start(record.order, addresses);
  }

  async destroy(): Promise<void> {
    await this.powerOff();
    // Moved aside first, so that a kill leaves all of the directory or none.
    const remains = join(this.root, `.deleted-${this.id}`);
    await rm(remains, { recursive: true, force: true });
    if (existsSync(this.directory)) await rename(this.directory, remains);
    await rm(remains, { recursive: true, force: true, maxRetries: 3 });
  }

  private async powerOff(): Promise<void> {
    const agent = this.read()?.agent;
    if (agent) await this.system.kill(agent);
    await this.system.stopAllTasks(this.dataDir);
  }

  private read(): MachineRecord | undefined {
    if (!existsSync(this.recordFile)) return undefined;
    const text = readFileSync(this.recordFile, 'utf8');
    try {
      return decode(recordSchema, text);
    } catch {
      throw new Error(`${this.recordFile} is damaged. End that member's agent, if it runs, and delete the file.`);
    }
  }

  private write(record: MachineRecord): void {
    writeFileSync(`${this.recordFile}.new`, `${JSON.stringify(record, null, 2)}\n`, { flush: true });
    renameSync(`${this.recordFile}.new`, this.recordFile);
  }
}

/** Ends every member's agent and tasks, while no provider is open. The next one to open starts the same members again. */
export async function suspendMachines(root: string, system: LocalSystem): Promise<void> {
  const stops = Machine.allIn(root, system).map((machine) => machine.suspend());
  await Promise.allSettled(stops);
  await Promise.all(stops);
}
