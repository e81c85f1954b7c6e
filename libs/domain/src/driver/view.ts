// An allocation as one of its tasks sees it, which depends on the task's driver.
import type { TaskSpec } from '../jobspec/index.js';
import { isRecord } from '../jobspec/lenient.js';
import type { DriverContext, TaskContext } from '../task/environment.js';

export interface TaskDirectories {
  readonly task: string;
  readonly alloc: string;
  readonly local: string;
  readonly secrets: string;
}

const INSIDE: TaskDirectories = { task: '/', alloc: '/alloc', local: '/local', secrets: '/secrets' };

/** Whether it has a root directory of its own. */
export const isIsolated = ({ Driver }: TaskSpec): boolean => Driver === 'docker' || Driver === 'exec';

export function directoriesOf({ directory, task, hostPaths }: TaskContext): TaskDirectories {
  if (task && isIsolated(task) && !hostPaths) return INSIDE;
  const own = task ? `${directory}/${task.Name}` : directory;
  return { task: own, alloc: `${directory}/alloc`, local: `${own}/local`, secrets: `${own}/secrets` };
}

export const defaultKillSignal = ({ Driver }: TaskSpec): string => (Driver === 'docker' ? 'SIGTERM' : 'SIGINT');

/** The port that the task itself listens on for a label: by `port_map`, by `to`, or else the host's. */
export function insidePort({ assignment, task }: TaskContext, label: string): number | undefined {
  const portMap = task?.Driver === 'docker' ? [task.Config.port_map].flat().find(isRecord) : undefined;
  if (portMap && Object.hasOwn(portMap, label)) return Number(portMap[label]);
  const port = assignment.ports.find((each) => each.label === label);
  return port && (port.to !== null && port.to > 0 ? port.to : port.value);
}

/** Past this the task is killed. Null for no limit. */
export function memoryLimitMiB({ assignment, task }: DriverContext): number | null {
  const { MemoryMB, MemoryMaxMB } = task.Resources;
  if (!assignment.oversubscribed || MemoryMaxMB === 0) return MemoryMB;
  return MemoryMaxMB < 0 ? null : MemoryMaxMB;
}
