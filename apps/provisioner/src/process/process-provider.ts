import { mkdir } from 'node:fs/promises';
import { lockDirectory, type Unlock } from '#libs/lock';
import type { MachineOrder, Provider } from '../provider.js';
import { Machine, type LocalSystem } from './machine.js';

/** A create acts at once or never. Half of this is for the writer's answer before it, on a loaded machine. */
const LATE_MS = 10_000;
const POLL_MS = 250;
/** Each member is a Node process, so a slip of the finger in a spec must not exhaust the machine. */
const MAX_MACHINES = 64;

export interface ProcessProviderOptions {
  /** Holds a directory for each member. */
  readonly directory: string;
  /** Where members join, after any addresses from the spec. */
  readonly addresses: readonly string[];
  readonly system: LocalSystem;
  /** From then on it starts no agent. */
  readonly signal: AbortSignal;
}

/** Members as agents on this machine. Like machines, they outlive the provisioner. */
export class ProcessProvider implements Provider {
  readonly lateMs = LATE_MS;
  readonly pollMs = POLL_MS;
  private readonly deletions = new Map<string, Promise<void>>();

  private constructor(
    private readonly options: ProcessProviderOptions,
    private readonly unlock: Unlock,
  ) {}

  /** Locks the directory, and starts the members that were suspended. */
  static async open(options: ProcessProviderOptions): Promise<ProcessProvider> {
    const { directory, addresses, system } = options;
    await mkdir(directory, { recursive: true });
    const unlock = await lockDirectory(directory);
    // One that cannot start is not listed, and is replaced like any dead member.
    await Promise.allSettled(Machine.allIn(directory, system).map((machine) => machine.resume(addresses)));
    await Machine.sweep(directory).catch(() => undefined); // Tried again at the next start.
    return new ProcessProvider(options, unlock);
  }

  async create(order: MachineOrder): Promise<void> {
    this.options.signal.throwIfAborted();
    if (this.deletions.has(order.ID)) throw new Error('its machine is being deleted');
    const machine = this.machine(order.ID);
    if (machine.isRunning()) return;
    if (this.running().length >= MAX_MACHINES) {
      throw new Error(`the process provider runs ${MAX_MACHINES} members at most`);
    }
    machine.start(order, this.options.addresses);
  }

  async delete(memberId: string): Promise<void> {
    const deletion = this.deletions.get(memberId) ?? this.machine(memberId).destroy();
    this.deletions.set(memberId, deletion);
    await deletion.finally(() => this.deletions.delete(memberId));
  }

  async list(): Promise<string[]> {
    return this.running().map(({ id }) => id);
  }

  /** Leaves the members running. */
  async close(): Promise<void> {
    await Promise.allSettled(this.deletions.values());
    await this.unlock();
  }

  private machine(memberId: string): Machine {
    return new Machine(this.options.directory, memberId, this.options.system);
  }

  private running(): Machine[] {
    return Machine.allIn(this.options.directory, this.options.system).filter((machine) => machine.isRunning());
  }
}
