// An allocation as one of its tasks sees it, which depends on the task's driver.
import type { TaskSpec } from '../jobspec/index.js';
import { isRecord } from '../jobspec/lenient.js';
import type { DriverContext, TaskContext } from '../task/environment.js';
import { merged } from './fields.js';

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
export function insidePort({ assignment, group, task }: TaskContext, label: string): number | undefined {
  const portMap =
    task?.Driver === 'docker' && group.Networks[0]?.Mode !== 'bridge' ? merged(task.Config.port_map) : undefined;
  const mapped = isRecord(portMap) && Object.hasOwn(portMap, label) ? Number(portMap[label]) : 0;
  if (mapped) return mapped;
  const port = assignment.ports.find((each) => each.label === label);
  return port && (port.to !== null && port.to > 0 ? port.to : port.value);
}

/** Past this the task is killed. Null for no limit. */
export function memoryLimitMiB({ assignment, task }: DriverContext): number | null {
  const { MemoryMB, MemoryMaxMB } = task.Resources;
  if (!assignment.oversubscribed || MemoryMaxMB === 0) return MemoryMB;
  return MemoryMaxMB < 0 ? null : MemoryMaxMB;
}

/** Its CPU as a number of this node's cores. */
export function coresOf({ node, task }: DriverContext): number {
  const coreMhz = Number(node.attributes['cpu.totalcompute']) / Number(node.attributes['cpu.numcores']);
  return task.Resources.CPU / coreMhz;
}
