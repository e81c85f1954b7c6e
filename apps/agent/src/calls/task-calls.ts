import { constants } from 'node:os';
import { refuseCall, type CallOf, type Outcome } from '#libs/client';
import { timeOfDayMs } from '#libs/clock';
import { isPoststop } from '#libs/domain';
import { readLog } from '../logs/read-log.js';
import type { AllocationRunner } from '../allocation/allocation-runner.js';
import { rewound, toldToRestart } from '../allocation/task-record.js';
import type { TaskRunner } from '../allocation/task-runner.js';
import { NOT_YET, NOW } from '../allocation/wakeup.js';

/** How long the answer to a restart waits for the tasks to start, and for checks that passed before it to pass again. */
const RECOVERY_PATIENCE_MS = 30_000;
const NOT_RUNNING = refuseCall('conflict', 'Task not running');

export async function readTaskLog(task: TaskRunner, call: CallOf<'readLog'>): Promise<Outcome> {
  if (task.spec.LogConfig.Disabled) return refuseCall('not-found', `Logs are disabled for task "${task.name}"`);
  const { data, next } = await readLog(`${task.host.store.logPrefix(task.name)}.${call.stream}`, call.from, call.wait);
  return { kind: 'log', data: data.toString('base64'), next };
}

export async function signalTasks(tasks: readonly TaskRunner[], name: string): Promise<Outcome> {
  const signal = name.toUpperCase();
  if (!Object.hasOwn(constants.signals, signal)) {
    return refuseCall('invalid', `${JSON.stringify(signal.slice(0, 32))} is not a signal; use a name such as SIGHUP`);
  }
  const running = tasks.filter((task) => task.isUp);
  if (running.length === 0) return NOT_RUNNING;
  await Promise.all(running.map((task) => task.signal(signal)));
  return { kind: 'done' };
}

/** `nomad job restart` takes the next copy as soon as this answers, so it waits for this one to be back. */
export async function restartTasks(
  runner: AllocationRunner,
  named: readonly TaskRunner[],
  allTasks: boolean,
): Promise<Outcome> {
  if (runner.stopCause && !runner.hasEnded) return refuseCall('conflict', 'The allocation is stopping');
  const tasks = named.filter((task) => (allTasks ? !isPoststop(task.spec) : task.isUp));
  if (runner.hasEnded || tasks.length === 0) return NOT_RUNNING;
  const wasPassing = runner.services.healthChecksPass;
  // Stored as one change, so that no crash leaves half of the group in a new pass.
  for (const task of tasks)
    task.record = allTasks ? rewound(task.record) : toldToRestart(task.record, 'User requested task to restart');
  runner.refresh();
  await runner.wakeup.until(() => (tasks.some((task) => task.restarting) ? NOT_YET : NOW));

  const giveUpAtMs = timeOfDayMs() + RECOVERY_PATIENCE_MS;
  const isBack = (): boolean =>
    !tasks.some((task) => task.isStarting) && (!wasPassing || runner.services.healthChecksPass);
  await runner.wakeup.until(() => (isBack() || runner.stopCause || runner.hasEnded ? NOW : giveUpAtMs));
  return { kind: 'done' };
}
