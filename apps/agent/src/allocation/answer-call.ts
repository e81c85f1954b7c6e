import { constants } from 'node:os';
import { refuseCall, type Call, type Outcome } from '#libs/client';
import { isPoststop } from '#libs/domain';
import { STILL_IN_USE } from '../disk/inherit.js';
import { readDisk } from '../disk/read-disk.js';
import { readLog } from '../logs/read-log.js';
import type { AllocationRunner } from './allocation-runner.js';
import { rewound, toldToRestart } from './task-record.js';
import type { TaskRunner } from './task-runner.js';
import { NOT_YET, NOW } from './wakeup.js';

/** How long the answer to a restart waits for the tasks to start, and for checks that passed before it to pass again. */
const RECOVERY_PATIENCE_MS = 30_000;
const NOT_RUNNING = refuseCall('conflict', 'Task not running');

async function answerRead(
  task: TaskRunner,
  prefix: string,
  call: Extract<Call, { method: 'readLog' }>,
): Promise<Outcome> {
  if (task.spec.LogConfig.Disabled) return refuseCall('not-found', `Logs are disabled for task "${task.name}"`);
  const { data, next } = await readLog(`${prefix}.${call.stream}`, call.from, call.wait);
  return { kind: 'log', data: data.toString('base64'), next };
}

async function forRunning(tasks: readonly TaskRunner[], act: (task: TaskRunner) => Promise<void>): Promise<Outcome> {
  const running = tasks.filter((task) => task.isUp);
  if (running.length === 0) return NOT_RUNNING;
  await Promise.all(running.map(act));
  return { kind: 'done' };
}

/** `nomad job restart` takes the next copy as soon as this answers, so it waits for this one to be back. */
async function restart(runner: AllocationRunner, named: readonly TaskRunner[], allTasks: boolean): Promise<Outcome> {
  if (runner.stopCause && !runner.hasEnded) return refuseCall('conflict', 'The allocation is stopping');
  const tasks = named.filter((task) => (allTasks ? !isPoststop(task.spec) : task.isUp));
  if (runner.hasEnded || tasks.length === 0) return NOT_RUNNING;
  const wasPassing = runner.services.healthChecksPass;
  // Stored as one change, so that no crash leaves half of the group in a new pass.
  for (const task of tasks)
    task.record = allTasks ? rewound(task.record) : toldToRestart(task.record, 'User requested task to restart');
  runner.refresh();
  await runner.wakeup.until(() => (tasks.some((task) => task.restarting) ? NOT_YET : NOW));

  const giveUpAtMs = Date.now() + RECOVERY_PATIENCE_MS;
  const isBack = (): boolean =>
    !tasks.some((task) => task.isStarting) && (!wasPassing || runner.services.healthChecksPass);
  await runner.wakeup.until(() => (isBack() || runner.stopCause || runner.hasEnded ? NOW : giveUpAtMs));
  return { kind: 'done' };
}

/** Does what a user asked of an allocation. */
export async function answerCall(runner: AllocationRunner | undefined, call: Call): Promise<Outcome> {
  if (!runner) return refuseCall('not-found', 'alloc not found on its node: it has yet to start there, or was removed');
  if (call.method === 'checks') return { kind: 'checks', checks: runner.services.statuses() };
  if (call.method === 'readDisk') {
    const names = runner.tasks.map((task) => task.name);
    return runner.hasEnded ? readDisk(runner.store.directory, names, call.from) : STILL_IN_USE;
  }

  const tasks = runner.tasks.filter((task) => call.task === null || task.name === call.task);
  const [first] = tasks;
  if (!first) return refuseCall('not-found', `task ${JSON.stringify(call.task)} not found`);
  switch (call.method) {
    case 'readLog':
      return answerRead(first, runner.store.logPrefix(first.name), call);
    case 'restart':
      return restart(runner, tasks, call.allTasks ?? false);
    case 'signal': {
      const signal = call.signal.toUpperCase();
      if (Object.hasOwn(constants.signals, signal)) return forRunning(tasks, (task) => task.signal(signal));
      return refuseCall('invalid', `${JSON.stringify(signal.slice(0, 32))} is not a signal; use a name such as SIGHUP`);
    }
  }
}
