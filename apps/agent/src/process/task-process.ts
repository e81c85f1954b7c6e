import { setTimeout as sleep } from 'node:timers/promises';
import { timeOfDayMs } from '#libs/clock';
import { codeOf } from '#libs/errors';
import type { RunFiles } from './run-files.js';
import { isSameProcess, type ProcessInfo, type ProcessTable } from './table.js';
import { ProcessTree, type Run } from './tree.js';

/** An adopted task is not the agent's child, so only looking tells that it has ended. */
const ADOPTED_POLL_MS = 200;
/** Most tasks end within milliseconds of a signal; one that takes long is looked at less often. */
const ENDING_POLL_MS = { first: 5, max: 200 };
/** For the pumps to write out what is in their pipes. They stay longer only if a process that we cannot see holds one. */
const DRAIN_TIMEOUT_MS = 5000;
/** These would take the wrapper and the pumps too, if they were sent to the group. */
const UNCATCHABLE = ['SIGKILL', 'SIGSTOP'];

export function sendSignal(pid: number, signal: string): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // It has gone meanwhile, or become another user's, in which case it is waited for.
    if (!['ESRCH', 'EPERM'].includes(codeOf(error))) throw error;
  }
}

/** One run of a task, whether this agent started it or an earlier one did. Every wait ends with its `abort` signal. */
export class TaskProcess {
  protected readonly tree: ProcessTree;

  constructor(
    readonly run: Run,
    readonly files: RunFiles,
    private readonly table: ProcessTable,
    /** Settles when the wrapper exits, if it is our child. */
    private readonly wrapperExit?: Promise<void>,
  ) {
    this.tree = new ProcessTree(run, files, table);
  }

  async isRunning(): Promise<boolean> {
    if (this.files.exitStatus() !== undefined) return false;
    // Someone may have killed the wrapper alone.
    return (await this.hasWrapper()) || (await this.main()) !== undefined;
  }

  /** Waits until the command has been started, or never will be, and says which. */
  async hasStarted(abort: AbortSignal): Promise<boolean> {
    await this.poll(abort, async () => this.files.started() !== undefined || !(await this.hasWrapper()));
    return this.files.started() !== undefined;
  }

  /** Waits until the command itself has ended. What it started may live on. */
  async exited(abort: AbortSignal): Promise<void> {
    if (this.wrapperExit) {
      await this.wrapperExit;
      this.tree.noteSession();
    }
    // A look that fails, as for lack of descriptors, is no proof of an end.
    while (await this.isRunning().catch(() => true)) await sleep(ADOPTED_POLL_MS, undefined, { signal: abort });
  }

  async signalCommand(signal: string): Promise<void> {
    const main = await this.main();
    if (main) sendSignal(main.pid, signal);
  }

  async signalTree(signal: string): Promise<void> {
    const { workers } = await this.tree.members();
    const group = this.run.wrapper.pid;
    // A signal to the group also reaches a child that was forked after the listing.
    const byGroup = (info: ProcessInfo): boolean => info.group === group && !UNCATCHABLE.includes(signal);
    if (workers.some(byGroup)) sendSignal(-group, signal);
    for (const info of workers) if (!byGroup(info)) sendSignal(info.pid, signal);
  }

  /** Waits until no process is left, and kills whatever still runs at `killAtMs`. */
  async gone(killAtMs: number, abort: AbortSignal): Promise<void> {
    let drainByMs: number | undefined;
    let emptyListings = 0;
    await this.poll(abort, async () => {
      const { workers, helpers } = await this.tree.members();
      if (workers.length > 0) drainByMs = undefined;
      else drainByMs ??= timeOfDayMs() + DRAIN_TIMEOUT_MS;
      if (timeOfDayMs() >= (drainByMs ?? killAtMs)) {
        for (const { pid } of workers.length > 0 ? workers : helpers) sendSignal(pid, 'SIGKILL');
      }
      // A listing is not atomic: it misses a process that forks and exits while it is being made.
      emptyListings = workers.length + helpers.length === 0 ? emptyListings + 1 : 0;
      return emptyListings === 2;
    });
  }

  private async hasWrapper(): Promise<boolean> {
    const alive = isSameProcess(this.run.wrapper, await this.table.find(this.run.wrapper.pid));
    if (alive) this.tree.noteSession();
    return alive;
  }

  protected async main(): Promise<ProcessInfo | undefined> {
    const taskPid = this.files.started()?.taskPid;
    return (await this.tree.members()).workers.find((info) => info.pid === taskPid);
  }

  private async poll(abort: AbortSignal, isDone: () => Promise<boolean>): Promise<void> {
    for (let waitMs = ENDING_POLL_MS.first; !(await isDone()); waitMs = Math.min(waitMs * 1.5, ENDING_POLL_MS.max)) {
      await sleep(waitMs, undefined, { signal: abort });
    }
  }
}
