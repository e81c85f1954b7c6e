import { setTimeout as sleep } from 'node:timers/promises';
import { timeOfDayMs } from '#libs/clock';
import { decideRestart, interpolator, isMeantToEnd, isPoststop, nodeVariables, taskEnvironment } from '#libs/domain';
import type { DriverContext, Standing, TaskEvent, TaskSpec, TaskState } from '#libs/domain';
import { runScript, type ScriptResult } from '../checks/script.js';
import { adoptRun, type TaskRun } from '../drivers/index.js';
import type { TaskRecord } from '../store/records.js';
import { TaskTemplates } from '../templates/index.js';
import { startWhenDue } from './start-task.js';
import { supervise } from './supervise-task.js';
import type { TaskHost } from './task-host.js';
import * as step from './task-record.js';
import { templateHostOf } from './template-host.js';
import { NOT_YET, NOW } from './wakeup.js';

/** After an error of the agent's own, such as a lack of descriptors. Each step can be taken again from the record. */
const RETRY_MS = 1000;

/** Takes one task from its first start to its end, through restarts of its own and of the agent. */
export class TaskRunner implements Standing {
  templates: TaskTemplates;
  /** There whenever the record has a run. */
  run: TaskRun | undefined;
  /** It was found running, so its restart policy applies even while the API is out of reach. */
  adopted = false;
  /** Its templates are rendered, and its driver is making a run of that. */
  isLaunching = false;
  /** Its templates asked for the restart that is under way, so they are fresh. */
  hasFreshTemplates = false;

  constructor(
    public record: TaskRecord,
    readonly host: TaskHost,
  ) {
    if (record.run) this.run = adoptRun(record.run.handle, host.store.runPlace(this.name));
    this.templates = new TaskTemplates(templateHostOf(this));
  }

  get name(): string {
    return this.state.name;
  }

  get state(): TaskState {
    return this.record.state;
  }

  get begun(): boolean {
    return this.record.begun;
  }

  get restarting(): boolean {
    return this.record.restarting;
  }

  get spec(): TaskSpec {
    const spec = this.host.context.group.Tasks.find((task) => task.Name === this.name);
    if (!spec) throw new Error(`The allocation's job has no task ${this.name}`);
    return spec;
  }

  get context(): DriverContext {
    return { ...this.host.context, task: this.spec, templateEnvironment: this.templates.environment };
  }

  get isUp(): boolean {
    return this.record.run?.phase === 'started';
  }

  /** It is on its way up, and not sitting out a restart delay. */
  get isStarting(): boolean {
    return this.state.state === 'pending' && this.record.notBeforeMs <= timeOfDayMs();
  }

  /** The end of its allocation is a poststop task's cue, and does not stop it. */
  get mustEnd(): boolean {
    return this.record.condemned || (this.host.stopCause !== null && !isPoststop(this.spec));
  }

  /** Brings the record up to date with what happened while no agent was looking. */
  async adopt(): Promise<void> {
    if (!this.run || this.record.run?.phase === 'exited') return;
    // If its driver cannot say, supervising it will find out.
    this.adopted = await this.run.isRunning().catch(() => true);
    if (this.adopted) await this.templates.resume();
    else if (this.isUp) this.record = step.terminated(this.record, this.run.exit());
  }

  /** Resolves when every task is dead, since until then a restart of all may revive this one; or when the agent stops. */
  async live(): Promise<void> {
    const { wakeup } = this.host;
    const { abort } = wakeup;
    const isDead = ({ state }: Standing): boolean => state.state === 'dead';
    while (!this.host.tasks.every(isDead) && !abort.aborted) {
      try {
        if (isDead(this)) await wakeup.until(() => (!isDead(this) || this.host.tasks.every(isDead) ? NOW : NOT_YET));
        else if (this.run) await supervise(this, this.run);
        else await startWhenDue(this);
      } catch (error) {
        if (abort.aborted) break;
        this.host.logger.error({ err: error, task: this.name }, 'Could not look after a task; trying again');
        await sleep(RETRY_MS, undefined, { signal: abort }).catch(() => undefined);
      }
    }
    this.templates.stop();
  }

  update(record: TaskRecord): void {
    this.record = record;
    if (record.state.state === 'dead') {
      // Those that were stopped do not start again.
      this.templates.stop();
      this.templates = new TaskTemplates(templateHostOf(this));
    }
    if (!record.run) this.run = undefined;
    this.host.refresh();
  }

  note(event: Omit<TaskEvent, 'timeMs'>): void {
    this.update(step.noted(this.record, event));
  }

  async signal(signal: string, message = `Task being sent signal ${signal}`): Promise<void> {
    this.note({ type: 'Signaling', message });
    await this.run?.signalCommand(signal);
  }

  /** Fills in `${...}` as the task sees it. */
  async runScript(command: readonly string[], abort: AbortSignal): Promise<ScriptResult> {
    if (!this.run || !this.isUp) throw new Error(`task ${this.name} is not running`);
    const { context, run } = this;
    const fill = interpolator(taskEnvironment(context), nodeVariables(context));
    const calledOff = new AbortController();
    const callOff = (): void => calledOff.abort();
    // Not `AbortSignal.any`, which on Node 20 leaks through a signal that lives long.
    const signals = [abort, this.host.wakeup.abort];
    for (const signal of signals) signal.addEventListener('abort', callOff);
    try {
      return await runScript(run, { context, command: command.map(fill), abort: calledOff.signal });
    } finally {
      for (const signal of signals) signal.removeEventListener('abort', callOff);
    }
  }

  /** What the restart policy makes of a run, or a start, that has ended. */
  byPolicy(record: TaskRecord, succeeded = false): TaskRecord {
    const { spec } = this;
    const completed = succeeded && isMeantToEnd(spec, this.host.context.job.Type);
    // Nothing stops a poststop task, so it must run out of attempts.
    const policy = isPoststop(spec) ? { ...spec.RestartPolicy, Mode: 'fail' as const } : spec.RestartPolicy;
    const ending = { completed, nowMs: timeOfDayMs(), random: Math.random() };
    return step.decided(record, decideRestart(policy, record.attempts, ending));
  }
}
