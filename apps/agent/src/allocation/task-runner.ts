import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { decideRestart, nsToMs, rawExecLaunch, shutdownDelayMs } from '#libs/domain';
import type { AllocationContext, TaskSpec } from '#libs/domain';
import { spawnHeld, type HeldTask } from '../process/spawn.js';
import type { ProcessTable } from '../process/table.js';
import { TaskProcess } from '../process/task-process.js';
import type { AllocationStore } from '../store/allocation-store.js';
import type { StopCause, TaskRecord } from '../store/records.js';
import * as step from './task-record.js';
import { NOT_YET, NOW, type Wakeup } from './wakeup.js';

/** After an error of the agent's own, such as a lack of descriptors. Each step can be taken again from the record. */
const RETRY_MS = 1000;
/** A machine that is short of something now may not be later. */
const PASSING_ERRORS = ['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM', 'ENOSPC', 'EDQUOT', 'EIO'];

/** What a task needs of its allocation. */
export interface TaskHost {
  readonly context: AllocationContext;
  readonly stopCause: StopCause | null;
  readonly skipsShutdownDelay: boolean;
  /** Whether the API has said, since the agent started, that the allocation is still this node's. */
  readonly confirmed: boolean;
  readonly store: AllocationStore;
  readonly wakeup: Wakeup;
  readonly logger: Logger;
  readonly table: ProcessTable;
  /** Throws if the task cannot run here. */
  checkRunnable(task: TaskSpec): void;
  /** What must end before any task may start, if anything. */
  obstacle(): string | undefined;
  /** Reports and stores what has changed. */
  refresh(): void;
  /** Resolves once what was last refreshed is on disk. */
  stored(): Promise<void>;
  /** Resolves once discovery has heard what was last refreshed, or cannot be told. */
  announced(): Promise<void>;
}

/** Takes one task from its first start to its end, through restarts of its own and of the agent. */
export class TaskRunner {
  private process: TaskProcess | undefined;
  /** It was found running, so its restart policy applies even while the API is out of reach. */
  private adopted = false;

  constructor(
    public record: TaskRecord,
    private readonly host: TaskHost,
  ) {
    if (record.run) this.process = new TaskProcess(record.run, host.store.runFiles(this.name), host.table);
  }

  get name(): string {
    return this.record.state.name;
  }

  get spec(): TaskSpec {
    const spec = this.host.context.group.Tasks.find((task) => task.Name === this.name);
    if (!spec) throw new Error(`The allocation's job has no task ${this.name}`);
    return spec;
  }

  get isUp(): boolean {
    return this.record.run?.phase === 'started';
  }

  /** Brings the record up to date with what happened while no agent was looking. */
  async adopt(): Promise<void> {
    if (!this.process || this.record.run?.phase === 'exited') return;
    this.adopted = await this.process.isRunning();
    if (this.isUp && !this.adopted) this.record = step.terminated(this.record, this.process.files.exitStatus());
  }

  /** Resolves when the task is dead, or the agent stops. */
  async live(): Promise<void> {
    const { abort } = this.host.wakeup;
    while (this.record.state.state !== 'dead' && !abort.aborted) {
      try {
        await (this.process ? this.supervise(this.process) : this.startWhenDue());
      } catch (error) {
        if (abort.aborted) return;
        this.host.logger.error({ err: error, task: this.name }, 'Could not look after a task; trying again');
        await sleep(RETRY_MS, undefined, { signal: abort }).catch(() => undefined);
      }
    }
  }

  /** Resolves when the task runs again, or has failed to. It uses no attempt. */
  async restart(): Promise<void> {
    const runId = this.record.run?.id;
    const event = { type: 'Restart Signaled', message: 'User requested task to restart' };
    if (!this.record.restarting) this.update(step.noted({ ...this.record, restarting: true }, event));
    await this.host.wakeup.until(() => {
      const { run, state, notBeforeMs } = this.record;
      const settled = run
        ? run.id !== runId && run.phase !== 'held'
        : state.state === 'dead' || notBeforeMs > Date.now();
      return settled ? NOW : NOT_YET;
    });
  }

  async signal(signal: string): Promise<void> {
    this.update(step.noted(this.record, { type: 'Signaling', message: `Task being sent signal ${signal}` }));
    await this.process?.signalCommand(signal);
  }

  applyLogLimits(): void {
    this.process?.files.setLogLimits(this.spec.LogConfig);
  }

  private update(record: TaskRecord): void {
    this.record = record;
    if (!record.run) this.process = undefined;
    this.host.refresh();
  }

  private async startWhenDue(): Promise<void> {
    const { host } = this;
    const obstacle = host.stopCause ? undefined : host.obstacle();
    if (obstacle) this.update(step.noted(this.record, { type: 'Task Setup', message: `Waiting for ${obstacle}` }));
    const mayStart = (): boolean => (host.confirmed || this.adopted) && !host.obstacle();
    await host.wakeup.until(() => (host.stopCause ? NOW : mayStart() ? this.record.notBeforeMs : NOT_YET));
    if (host.stopCause) {
      const event = { type: 'Killed', message: 'Task stopped while it was not running' };
      return this.update(step.finished(step.noted(this.record, event)));
    }

    let held: HeldTask | undefined;
    try {
      // Spawning erases the files of the last run, so how that ended must be on disk.
      await host.stored();
      held = await this.spawn();
      this.process = held.process;
      this.update({ ...this.record, run: { ...held.process.run, phase: 'held', killAtMs: null, suspended: false } });
      await host.stored();
    } catch (error) {
      held?.cancel();
      return this.failToStart(error);
    }
    if (host.stopCause || host.wakeup.abort.aborted) return held.cancel();
    held.release();
    if (await held.process.hasStarted(host.wakeup.abort)) return;
    await held.process.gone(NOW, host.wakeup.abort);
    this.failToStart(new Error('its wrapper ended before it could start the command, or could not create its pipes'));
  }

  private async spawn(): Promise<HeldTask> {
    const { store, table } = this.host;
    this.host.checkRunnable(this.spec);
    if (this.record.state.startedAtMs === null && this.record.state.restarts === 0) {
      this.record = step.noted(this.record, { type: 'Task Setup', message: 'Building Task Directory' });
    }
    await store.createDirectories(this.name);
    return spawnHeld({
      launch: rawExecLaunch(this.host.context, this.spec),
      taskDirectory: store.taskDirectory(this.name),
      logPrefix: store.logPrefix(this.name),
      logConfig: this.spec.LogConfig,
      files: store.runFiles(this.name),
      table,
    });
  }

  private failToStart(error: unknown): void {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const cause = code === 'E2BIG' ? 'its arguments and environment are too long for this system' : message;
    const record = step.noted(this.record, { type: 'Driver Failure', message: `Cannot start the task: ${cause}` });
    if (PASSING_ERRORS.includes(code)) this.update(this.byPolicy(record, false));
    else this.update(step.finished(record, 'Error was unrecoverable'));
  }

  private async supervise(process: TaskProcess): Promise<void> {
    const { abort } = this.host.wakeup;
    if (this.record.run?.phase === 'held') {
      if (!(await process.hasStarted(abort))) {
        await process.gone(NOW, abort);
        return this.update(step.cleared(this.record));
      }
      this.update(step.started(this.record));
    }
    if (this.isUp && this.record.run?.killAtMs === null && (await this.runsToItsEnd(process))) {
      this.update(step.terminated(this.record, process.files.exitStatus()));
    }
    await process.gone(this.record.run?.killAtMs ?? (await this.sendKillSignal(process)), abort);
    this.update(this.concluded(this.isUp ? step.terminated(this.record, process.files.exitStatus()) : this.record));
  }

  /** True when the command has ended by itself; false when it is time to end it. */
  private async runsToItsEnd(process: TaskProcess): Promise<boolean> {
    const { host } = this;
    let exited = false;
    const noteExit = (): void => {
      exited = true;
      host.wakeup.notify();
    };
    process.exited(host.wakeup.abort).then(noteExit, () => undefined);
    await host.wakeup.until(() => (exited || host.stopCause || this.record.restarting ? NOW : NOT_YET));
    if (exited) return true;

    if (this.record.delistedAtMs === null) await host.announced();
    const delistedAtMs = this.record.delistedAtMs ?? Date.now();
    this.update({ ...this.record, delistedAtMs });
    const delayMs = (): number => shutdownDelayMs(host.context.group, this.spec);
    await host.wakeup.until(() => (exited || host.skipsShutdownDelay ? NOW : delistedAtMs + delayMs()));
    return exited;
  }

  /** Returns when to kill by force. */
  private async sendKillSignal(process: TaskProcess): Promise<number> {
    // What an ended command left behind was often started in a shell's background, where SIGINT is ignored.
    const signal = this.spec.KillSignal || (this.isUp ? 'SIGINT' : 'SIGTERM');
    await process.signalTree(signal);
    const timeoutMs = nsToMs(this.spec.KillTimeout);
    const killAtMs = Date.now() + timeoutMs;
    const event = { type: 'Killing', message: `Sent ${signal}. Waiting ${timeoutMs / 1000}s before force killing` };
    this.update(step.noted(step.withRun(this.record, { killAtMs }), this.isUp ? event : null));
    return killAtMs;
  }

  private concluded(record: TaskRecord): TaskRecord {
    if (this.host.stopCause) {
      return step.finished(step.noted(record, { type: 'Killed', message: 'Task successfully killed' }));
    }
    if (record.run?.suspended) return step.cleared(record);
    if (record.restarting) return step.restartingIn(record, 0, 'Task restarting in 0s');
    return this.byPolicy(record, record.run?.exitStatus === 0);
  }

  private byPolicy(record: TaskRecord, succeeded: boolean): TaskRecord {
    const ending = { jobType: this.host.context.job.Type, succeeded, nowMs: Date.now(), random: Math.random() };
    return step.decided(record, decideRestart(this.spec.RestartPolicy, record.attempts, ending));
  }
}
