// From a task's turn to the start of its command: files, templates, and then the driver.
import { isPoststop, mayStart } from '#libs/domain';
import { isShortage } from '../disk/held-directory.js';
import { PassingError, type HeldRun } from '../drivers/index.js';
import { DownloadError, furnish } from './furnish-task.js';
import * as step from './task-record.js';
import type { TaskRunner } from './task-runner.js';
import { NOT_YET, NOW } from './wakeup.js';

/** Nothing stops a poststop task, so a template that lacks its data would hold the allocation for ever. */
const POSTSTOP_TEMPLATE_PATIENCE_MS = 60_000;

function dueAtMs(task: TaskRunner): number {
  const { host } = task;
  // Even a copy that is stopping brings the data in, since the next one will look for it here.
  if (host.awaitsDisk) return NOT_YET;
  if (task.mustEnd) return NOW;
  const isCleared = host.stopCause || ((host.confirmed || task.adopted) && !host.obstacle());
  return isCleared && mayStart(task, host.tasks) ? task.record.notBeforeMs : NOT_YET;
}

/** A copy that was stopped before any of it ran has nothing to clean up after. */
function isNeedless({ host, spec }: TaskRunner): boolean {
  return isPoststop(spec) && !host.hasEverRun && host.stopCause !== 'task-failed';
}

async function renderTemplates(task: TaskRunner, abort: AbortSignal): Promise<boolean> {
  if (!isPoststop(task.spec)) return task.templates.prepare(abort);
  const giveUp = (): void => task.update(step.condemned(task.record, 'Its templates could not be rendered in time'));
  const timer = setTimeout(giveUp, POSTSTOP_TEMPLATE_PATIENCE_MS);
  return task.templates.prepare(abort).finally(() => clearTimeout(timer));
}

/** Undefined if the start was called off. */
async function prepare(task: TaskRunner, abort: AbortSignal): Promise<HeldRun | undefined> {
  const { host, name } = task;
  host.checkServices();
  if (task.record.furnished === 0)
    task.record = step.noted(task.record, { type: 'Task Setup', message: 'Building Task Directory' });
  // Holding a run erases the files of the last one, so how that ended must be on disk.
  await host.stored();
  await furnish(task, abort);
  if (!(await renderTemplates(task, abort))) return undefined;
  task.isLaunching = true;
  const note = (message: string): void => task.note({ type: 'Driver', message });
  const beforeNewNetwork = (): Promise<void> => host.restartRunning("The group's network was lost, and is made anew");
  return host.drivers.hold({ ...host.store.runPlace(name), context: task.context, abort, note, beforeNewNetwork });
}

function failToStart(task: TaskRunner, error: unknown): void {
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (error instanceof DownloadError) {
    return task.update(task.byPolicy(step.noted(task.record, { type: 'Failed Artifact Download', message })));
  }
  const cause = code === 'E2BIG' ? 'its arguments and environment are too long for this system' : message;
  const record = step.noted(task.record, { type: 'Driver Failure', message: `Cannot start the task: ${cause}` });
  const mayPass = error instanceof PassingError || isShortage(error);
  task.update(mayPass ? task.byPolicy(record) : step.finished(record, 'Error was unrecoverable'));
}

/** Leaves the task with a run, or in a restart delay, or dead; or as it was, if the start was called off. */
export async function startWhenDue(task: TaskRunner): Promise<void> {
  const { host } = task;
  const { wakeup } = host;
  const obstacle = host.stopCause ? undefined : host.obstacle();
  if (obstacle) task.note({ type: 'Task Setup', message: `Waiting for ${obstacle}` });
  await wakeup.until(() => dueAtMs(task));
  if (task.mustEnd || isNeedless(task)) {
    const event = { type: 'Killed', message: 'Task stopped while it was not running' };
    return task.update(step.finished(step.noted(task.record, event)));
  }

  const isCalledOff = (): boolean => wakeup.abort.aborted || task.mustEnd || !mayStart(task, host.tasks);
  let held: HeldRun | undefined;
  try {
    held = await wakeup.unless(
      () => (isCalledOff() ? NOW : NOT_YET),
      (abort) => prepare(task, abort).catch((error: unknown) => (abort.aborted ? undefined : Promise.reject(error))),
    );
    if (!held) return;
    task.run = held.run;
    task.update({
      ...task.record,
      run: { handle: held.run.handle, address: null, phase: 'held', killAtMs: null, suspended: false },
    });
    await host.stored();
  } catch (error) {
    await held?.cancel();
    return failToStart(task, error);
  } finally {
    task.isLaunching = false;
    wakeup.notify();
  }
  if (isCalledOff()) return held.cancel();
  await held.release(wakeup.abort).catch((error: unknown) => wakeup.abort.aborted || failToStart(task, error));
}
