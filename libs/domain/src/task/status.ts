import {
  MAX_REPORT_TEXT,
  MAX_TASK_EVENTS,
  type AllocationReport,
  type TaskEvent,
  type TaskState,
} from '../allocation/report.js';
import { nsToMs, type GroupSpec, type TaskSpec } from '../jobspec/index.js';
import { isPoststop, type Standing } from './lifecycle.js';

/** A client that looked a copy up just before it left discovery must still find it listening. */
const MIN_DISCOVERY_GRACE_MS = 250;

export function withTaskEvent(state: TaskState, event: TaskEvent): TaskState {
  const clipped = { ...event, message: event.message.slice(0, MAX_REPORT_TEXT) };
  return { ...state, events: [...state.events, clipped].slice(-MAX_TASK_EVENTS) };
}

/** An allocation ends only with its last task, since until then it holds its ports. */
export function allocationStatus(tasks: readonly Standing[]): Pick<AllocationReport, 'status' | 'description'> {
  const left = tasks.filter(({ state }) => state.state !== 'dead');
  const isCleaningUp =
    left.length > 0 && left.every(({ spec }) => isPoststop(spec)) && tasks.some((task) => task.begun);
  if (isCleaningUp || left.some(({ state }) => state.state === 'running'))
    return { status: 'running', description: 'Tasks are running' };
  if (left.length > 0) return { status: 'pending', description: 'No tasks have started' };
  if (tasks.some(({ state }) => state.failed)) return { status: 'failed', description: 'Failed tasks' };
  return { status: 'complete', description: 'All tasks have completed' };
}

/** How long a task runs on between leaving discovery and being signalled. */
export function shutdownDelayMs(group: GroupSpec, task: TaskSpec): number {
  const hasServices = [group, ...group.Tasks].some((owner) => owner.Services.length > 0);
  return Math.max(nsToMs(group.ShutdownDelay + task.ShutdownDelay), hasServices ? MIN_DISCOVERY_GRACE_MS : 0);
}
