// From the start of a task's command until nothing of that run is left.
import { timeOfDayMs } from '#libs/clock';
import { defaultKillSignal, nsToMs, shutdownDelayMs, turnToStopMs } from '#libs/domain';
import type { TaskRun } from '../drivers/index.js';
import type { TaskRecord } from '../store/records.js';
import * as step from './task-record.js';
import type { TaskRunner } from './task-runner.js';
import { NOT_YET, NOW } from './wakeup.js';

/** In a stop, a task's own delay also runs from the end of those that stop before it. */
function signalAtMs(task: TaskRunner, delistedAtMs: number): number {
  const { host, spec } = task;
  const turnMs = host.stopCause && !task.record.condemned ? turnToStopMs(task, host.tasks) : NOW;
  if (host.skipsShutdownDelay) return turnMs;
  return Math.max(delistedAtMs + shutdownDelayMs(host.context.group, spec), turnMs + nsToMs(spec.ShutdownDelay));
}

/** True when the command has ended by itself; false when it is time to end it. */
async function runsToItsEnd(task: TaskRunner, run: TaskRun): Promise<boolean> {
  const { host } = task;
  const { wakeup } = host;
  let exited = false;
  let trouble: { error: unknown } | undefined;
  void run
    .exited(wakeup.abort)
    .then(
      () => (exited = true),
      (error: unknown) => (trouble = { error }),
    )
    .then(() => wakeup.notify());
  await wakeup.until(() => (exited || trouble || task.mustEnd || task.restarting ? NOW : NOT_YET));
  if (trouble) throw trouble.error;
  if (exited) return true;

  if (task.record.delistedAtMs === null) await host.announced();
  const delistedAtMs = task.record.delistedAtMs ?? timeOfDayMs();
  task.update({ ...task.record, delistedAtMs });
  await wakeup.until(() => (exited ? NOW : signalAtMs(task, delistedAtMs)));
  return exited;
}

/** Returns when to kill by force. */
async function sendKillSignal(task: TaskRunner, run: TaskRun): Promise<number> {
  const { spec } = task;
  // What an ended command left behind was often started in a shell's background, where SIGINT is ignored.
  const signal = spec.KillSignal || (task.isUp ? defaultKillSignal(spec) : 'SIGTERM');
  await run.signalTree(signal);
  const timeoutMs = nsToMs(spec.KillTimeout);
  const killAtMs = timeOfDayMs() + timeoutMs;
  const event = { type: 'Killing', message: `Sent ${signal}. Waiting ${timeoutMs / 1000}s before force killing` };
  task.update(step.noted(step.withRun(task.record, { killAtMs }), task.isUp ? event : null));
  return killAtMs;
}

function concluded(task: TaskRunner, record: TaskRecord): TaskRecord {
  if (task.mustEnd) return step.finished(step.noted(record, { type: 'Killed', message: 'Task successfully killed' }));
  if (record.run?.suspended) return step.cleared(record);
  if (record.unhealthy) return task.byPolicy(record);
  if (record.restarting) return step.restartingIn(record, 0, 'Task restarting in 0s');
  return task.byPolicy(record, record.run?.exitStatus === 0);
}

export async function supervise(task: TaskRunner, run: TaskRun): Promise<void> {
  const { host } = task;
  const { abort } = host.wakeup;
  if (task.record.run?.phase === 'held') {
    if (!(await run.hasStarted(abort))) {
      await run.gone(NOW, abort);
      return task.update(step.cleared(task.record));
    }
    const address = (await run.insideAddress()) ?? null;
    task.record = step.started(task.record, address);
    host.defineServices();
    host.refresh();
  }
  if (task.isUp && task.record.run?.killAtMs === null && (await runsToItsEnd(task, run))) {
    task.update(step.terminated(task.record, run.exit()));
  }
  await run.gone(task.record.run?.killAtMs ?? (await sendKillSignal(task, run)), abort);
  if (task.spec.RestartPolicy.RenderTemplates && !task.hasFreshTemplates) task.templates.expire();
  task.hasFreshTemplates = false;
  task.update(concluded(task, task.isUp ? step.terminated(task.record, run.exit()) : task.record));
}
