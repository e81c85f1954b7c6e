import { existsSync } from 'node:fs';
import { timeOfDayMs } from '#libs/clock';
import { defaultKillSignal, nsToMs } from '#libs/domain';
import { allDone } from '#libs/errors';
import { noted, withRun } from './allocation/task-record.js';
import { adoptRun, tearDownNetwork, type TaskRun } from './drivers/index.js';
import type { TaskRecord } from './store/records.js';
import { Store, type StoredAllocation } from './store/store.js';

/** Someone is waiting at a terminal, so a longer `kill_timeout` is cut short. */
const MAX_GRACE_MS = 2000;
/** Only a process that is stuck in the kernel, or has become another user's, outlives SIGKILL this long. */
const GIVE_UP_MS = 30_000;

/** A command that has already ended keeps its own exit status. */
async function suspended(record: TaskRecord, process: TaskRun | null): Promise<TaskRecord> {
  if (!process || record.run?.phase === 'exited' || !(await process.isRunning())) return record;
  const event = { type: 'Killed', message: 'Task stopped along with its agent' };
  return noted(withRun(record, { phase: 'exited', suspended: true, killAtMs: timeOfDayMs() }), event);
}

async function stopTasks({ store, order, progress }: StoredAllocation, dataDirectory: string): Promise<void> {
  if (!progress || progress.tasks.every((task) => task.state.state === 'dead')) return;
  const running = progress.tasks.map((record) => ({
    record,
    spec: order.job.spec.TaskGroups[0]?.Tasks.find((task) => task.Name === record.state.name),
    process: record.run && adoptRun(record.run.handle, store.runPlace(record.state.name)),
  }));
  const tasks = await Promise.all(running.map(({ record, process }) => suspended(record, process)));
  // A health watch without a verdict begins again, so that the pause does not count against its deadline.
  const health = progress.health?.healthy === null ? null : progress.health;
  const saving = store.progress.save({ ...progress, tasks, health });
  // Stored first, but a full disk must not leave the tasks running.
  await store.progress.settled();
  const endings = running.map(async ({ spec, process }) => {
    await process?.signalTree(spec ? spec.KillSignal || defaultKillSignal(spec) : 'SIGINT');
    const graceMs = Math.min(nsToMs(spec?.KillTimeout ?? 0), MAX_GRACE_MS);
    await process?.gone(timeOfDayMs() + graceMs, AbortSignal.timeout(GIVE_UP_MS));
  });
  await allDone([saving, ...endings]);
  await tearDownNetwork(dataDirectory, order.assignment.allocId);
}

/** Ends every task of an agent that is not running. Its next start runs them again, and counts no failure or restart. */
export async function stopAllTasks(dataDir: string): Promise<void> {
  if (!existsSync(dataDir)) return;
  const store = await Store.open(dataDir);
  try {
    await allDone((await store.allocations()).map((stored) => stopTasks(stored, store.directory)));
    await store.forgetContact();
  } finally {
    await store.close();
  }
}
