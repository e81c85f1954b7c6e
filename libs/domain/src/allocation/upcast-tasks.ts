import type { Fields } from '../import/fields.js';
import { MAX_REPORT_TEXT, MAX_TASK_EVENTS, type TaskEvent, type TaskState } from './report.js';

/** Before 0.7.1 an event had no `DisplayMessage`, and each type kept its words in a field of its own. */
const MESSAGE_FIELDS = [
  'DisplayMessage',
  'Message',
  'DriverError',
  'DriverMessage',
  'SetupError',
  'DownloadError',
  'ValidationError',
  'KillError',
  'KillReason',
  'RestartReason',
];

function eventOf(event: Fields): TaskEvent {
  const type = event.text('Type').slice(0, MAX_REPORT_TEXT);
  const message = MESSAGE_FIELDS.map((field) => event.text(field)).find(Boolean) ?? '';
  return {
    type,
    timeMs: event.timeMs('Time') ?? 0,
    message: message.slice(0, MAX_REPORT_TEXT),
    ...(type === 'Terminated' && { exitCode: event.integer('ExitCode'), signal: event.integer('Signal') }),
    ...(event.flag('FailsTask') && { failsTask: true }),
  };
}

export function taskStateOf(name: string, task: Fields): TaskState {
  const state = task.text('State');
  return {
    name,
    state: state === 'running' || state === 'dead' ? state : 'pending',
    failed: task.flag('Failed') ?? false,
    restarts: task.whole('Restarts'),
    startedAtMs: task.timeMs('StartedAt'),
    finishedAtMs: task.timeMs('FinishedAt'),
    lastRestartMs: task.timeMs('LastRestart'),
    events: task.list('Events').slice(-MAX_TASK_EVENTS).map(eventOf),
  };
}

/** The `TaskStates` of an allocation of any Nomad release. */
export function taskStatesOf(alloc: Fields): TaskState[] {
  return alloc.entries('TaskStates').flatMap(([name, task]) => (name === '' ? [] : taskStateOf(name, task)));
}
