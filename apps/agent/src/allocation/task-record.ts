// The steps of a task's life, as changes to its record.
import { constants } from 'node:os';
import { timeOfDayMs } from '#libs/clock';
import { withTaskEvent, type RestartDecision, type TaskEvent } from '#libs/domain';
import type { Exit } from '../drivers/index.js';
import type { RunRecord, StopCause, TaskRecord } from '../store/records.js';

/** A shell reports death by signal n as this plus n. */
const SIGNAL_STATUS_BASE = 128;
const SIGNAL_NUMBERS: ReadonlySet<number> = new Set(Object.values(constants.signals));

const STOP_EVENTS: Readonly<Record<StopCause, Omit<TaskEvent, 'timeMs'> | null>> = {
  told: null,
  'task-failed': { type: 'Sibling Task Failed', message: "Task's sibling failed" },
  'leader-dead': { type: 'Leader Task Dead', message: 'Leader Task in Group dead' },
  'main-dead': { type: 'Main Tasks Dead', message: 'Main tasks in the group died' },
  'out-of-reach': { type: 'Disconnected', message: 'The API was out of reach for longer than stop_on_client_after' },
};

export function noted(record: TaskRecord, event: Omit<TaskEvent, 'timeMs'> | null): TaskRecord {
  return event ? { ...record, state: withTaskEvent(record.state, { ...event, timeMs: timeOfDayMs() }) } : record;
}

function withState(record: TaskRecord, state: Partial<TaskRecord['state']>): TaskRecord {
  return { ...record, state: { ...record.state, ...state } };
}

export function withRun(record: TaskRecord, run: Partial<RunRecord>): TaskRecord {
  return { ...record, run: record.run && { ...record.run, ...run } };
}

export function received(name: string): TaskRecord {
  const times = { startedAtMs: null, finishedAtMs: null, lastRestartMs: null };
  const record: TaskRecord = {
    state: { name, state: 'pending', failed: false, restarts: 0, ...times, events: [] },
    attempts: { intervalStartMs: timeOfDayMs(), used: 0 },
    notBeforeMs: 0,
    begun: false,
    furnished: 0,
    rendered: [],
    restarting: false,
    unhealthy: false,
    condemned: false,
    delistedAtMs: null,
    run: null,
  };
  return noted(record, { type: 'Received', message: 'Task received by client' });
}

export function started(record: TaskRecord, address: string | null): TaskRecord {
  // A run that is already to be replaced belongs to the last pass.
  const begun = record.begun || !record.restarting;
  const running = withState(withRun({ ...record, begun }, { phase: 'started', address }), {
    state: 'running',
    startedAtMs: timeOfDayMs(),
  });
  return noted(running, { type: 'Started', message: 'Task started by client' });
}

export function toldToStop(record: TaskRecord, cause: StopCause): TaskRecord {
  return record.state.state === 'dead' ? record : noted(record, STOP_EVENTS[cause]);
}

function exitEvent(status: number | undefined): Omit<TaskEvent, 'timeMs' | 'type'> {
  if (status === undefined) {
    return {
      exitCode: -1,
      message: 'Exit Code: -1, as it is unknown: the machine restarted, or the wrapper was killed',
    };
  }
  const signal = status - SIGNAL_STATUS_BASE;
  if (SIGNAL_NUMBERS.has(signal))
    return { exitCode: status, signal, message: `Exit Code: ${status}, Signal: ${signal}` };
  return { exitCode: status, message: `Exit Code: ${status}` };
}

export function terminated(record: TaskRecord, { status, oomKilled }: Exit): TaskRecord {
  const event = exitEvent(status);
  const message = oomKilled ? `${event.message}, Exit Message: "OOM Killed"` : event.message;
  return noted(withRun(record, { phase: 'exited', exitStatus: status }), { type: 'Terminated', ...event, message });
}

export function toldToRestart(record: TaskRecord, message: string, unhealthy = false): TaskRecord {
  return record.restarting
    ? record
    : noted({ ...record, restarting: true, unhealthy }, { type: 'Restart Signaled', message });
}

/** Back to before its turn, for a new pass through the lifecycle. */
export function rewound(record: TaskRecord): TaskRecord {
  const told = toldToRestart({ ...record, begun: false }, 'User requested all tasks to restart');
  if (record.run) return told;
  if (record.state.state !== 'dead') return { ...told, restarting: false, notBeforeMs: 0 };
  return restartingIn(withState(told, { finishedAtMs: null }), 0, 'Task restarting in 0s');
}

export function condemned(record: TaskRecord, message: string): TaskRecord {
  if (record.condemned || record.state.state === 'dead') return record;
  return noted({ ...record, condemned: true }, { type: 'Killing', message, failsTask: true });
}

/** No process of the run is left. */
export function cleared(record: TaskRecord): TaskRecord {
  return withState(
    { ...record, run: null, restarting: false, unhealthy: false, delistedAtMs: null },
    { state: 'pending' },
  );
}

export function finished(record: TaskRecord, failure?: string): TaskRecord {
  const dead = withState(cleared(record), {
    state: 'dead',
    failed: record.condemned || failure !== undefined,
    finishedAtMs: timeOfDayMs(),
  });
  return noted(dead, failure === undefined ? null : { type: 'Not Restarting', message: failure, failsTask: true });
}

export function restartingIn(record: TaskRecord, delayMs: number, message: string): TaskRecord {
  const counted = withState(cleared(record), { restarts: record.state.restarts + 1, lastRestartMs: timeOfDayMs() });
  return noted({ ...counted, notBeforeMs: timeOfDayMs() + delayMs }, { type: 'Restarting', message });
}

export function decided(record: TaskRecord, decision: RestartDecision): TaskRecord {
  if (decision.action !== 'restart') return finished(record, decision.action === 'fail' ? decision.message : undefined);
  return restartingIn({ ...record, attempts: decision.attempts }, decision.delayMs, decision.message);
}
