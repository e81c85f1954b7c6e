// The steps of a task's life, as changes to its record.
import { constants } from 'node:os';
import { withTaskEvent, type RestartDecision, type TaskEvent } from '#libs/domain';
import type { RunRecord, StopCause, TaskRecord } from '../store/records.js';

/** A shell reports death by signal n as this plus n. */
const SIGNAL_STATUS_BASE = 128;
const SIGNAL_NUMBERS: ReadonlySet<number> = new Set(Object.values(constants.signals));

const STOP_EVENTS: Readonly<Record<StopCause, Omit<TaskEvent, 'timeMs'> | null>> = {
  told: null,
  'task-failed': { type: 'Sibling Task Failed', message: "Task's sibling failed" },
  'out-of-reach': { type: 'Disconnected', message: 'The API was out of reach for longer than stop_on_client_after' },
};

export function noted(record: TaskRecord, event: Omit<TaskEvent, 'timeMs'> | null): TaskRecord {
  return event ? { ...record, state: withTaskEvent(record.state, { ...event, timeMs: Date.now() }) } : record;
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
    attempts: { intervalStartMs: Date.now(), used: 0 },
    notBeforeMs: 0,
    restarting: false,
    delistedAtMs: null,
    run: null,
  };
  return noted(record, { type: 'Received', message: 'Task received by client' });
}

export function started(record: TaskRecord): TaskRecord {
  const running = withState(withRun(record, { phase: 'started' }), { state: 'running', startedAtMs: Date.now() });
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

export function terminated(record: TaskRecord, exitStatus: number | undefined): TaskRecord {
  return noted(withRun(record, { phase: 'exited', exitStatus }), { type: 'Terminated', ...exitEvent(exitStatus) });
}

/** No process of the run is left. */
export function cleared(record: TaskRecord): TaskRecord {
  return withState({ ...record, run: null, restarting: false, delistedAtMs: null }, { state: 'pending' });
}

export function finished(record: TaskRecord, failure?: string): TaskRecord {
  const dead = withState(cleared(record), { state: 'dead', failed: failure !== undefined, finishedAtMs: Date.now() });
  return noted(dead, failure === undefined ? null : { type: 'Not Restarting', message: failure, failsTask: true });
}

export function restartingIn(record: TaskRecord, delayMs: number, message: string): TaskRecord {
  const counted = withState(cleared(record), { restarts: record.state.restarts + 1, lastRestartMs: Date.now() });
  return noted({ ...counted, notBeforeMs: Date.now() + delayMs }, { type: 'Restarting', message });
}

export function decided(record: TaskRecord, decision: RestartDecision): TaskRecord {
  if (decision.action !== 'restart') return finished(record, decision.action === 'fail' ? decision.message : undefined);
  return restartingIn({ ...record, attempts: decision.attempts }, decision.delayMs, decision.message);
}
