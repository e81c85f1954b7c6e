// The order in which the tasks of a group start and stop.
import type { TaskState } from '../allocation/report.js';
import { runsToCompletion, type JobType, type TaskSpec } from '../jobspec/index.js';

type Role = Pick<TaskSpec, 'Name' | 'Leader' | 'Lifecycle'>;

/** Where one task stands. */
export interface Standing {
  readonly spec: Role;
  readonly state: Pick<TaskState, 'state' | 'failed' | 'finishedAtMs'>;
  /** It has started in this pass through the lifecycle. Restarting all tasks begins a new pass. */
  readonly begun: boolean;
  /** It is being ended in order to start again. */
  readonly restarting: boolean;
}

/** Why a group ends by itself. */
export type Ending = 'task-failed' | 'leader-dead' | 'main-dead';

export const isMain = ({ Lifecycle }: Role): boolean => Lifecycle === null;
export const isPoststop = ({ Lifecycle }: Role): boolean => Lifecycle?.Hook === 'poststop';
const isSidecar = (spec: Role): boolean => spec.Lifecycle?.Sidecar === true && !isPoststop(spec);
const isDead = ({ state }: Standing): boolean => state.state === 'dead';

/** It is meant to run for as long as the main tasks do. */
export const isLasting = (spec: Role): boolean => isMain(spec) || isSidecar(spec);

/** Whether exiting with 0 is the end of it. A sidecar is restarted even in a batch job. */
export function isMeantToEnd(spec: Role, jobType: JobType): boolean {
  return isMain(spec) ? runsToCompletion(jobType) : !isSidecar(spec);
}

/** Whether its turn has come. Once it has begun, its restarts wait for nobody. */
export function mayStart({ spec, begun }: Standing, all: readonly Standing[]): boolean {
  if (isPoststop(spec)) return all.every((other) => isPoststop(other.spec) || isDead(other));
  if (begun) return true;
  const lastPassRunsOn = all.some((other) => other.restarting && !other.begun);
  if (lastPassRunsOn || all.some((other) => other.state.failed)) return false;
  const hook = spec.Lifecycle?.Hook;
  if (hook === 'prestart') return true;
  if (hook === 'poststart') return all.every((other) => !isMain(other.spec) || other.begun);
  return all
    .filter((other) => other.spec.Lifecycle?.Hook === 'prestart')
    .every((other) => (isSidecar(other.spec) ? other.begun : isDead(other)));
}

/** Set when the tasks that are left, poststop tasks aside, must be stopped. */
export function endingOf(all: readonly Standing[]): Ending | null {
  const tasks = all.filter(({ spec }) => !isPoststop(spec));
  if (tasks.some(({ state }) => state.failed)) return 'task-failed';
  if (tasks.some((task) => task.spec.Leader && isDead(task))) return 'leader-dead';
  return tasks.every((task) => isSidecar(task.spec) || isDead(task)) ? 'main-dead' : null;
}

function stopRank(spec: Role): number {
  if (isPoststop(spec)) return 3;
  if (spec.Leader) return 0;
  return isSidecar(spec) ? 2 : 1;
}

/** The leader stops first, and sidecars last. Infinity until those before it are dead; 0 if there are none. */
export function turnToStopMs({ spec }: Standing, all: readonly Standing[]): number {
  const earlier = all.filter((other) => stopRank(other.spec) < stopRank(spec));
  return Math.max(0, ...earlier.map(({ state }) => state.finishedAtMs ?? Infinity));
}

/** Every lasting task runs, and every other has done its work or, after the start, is at it. */
export function isInService(all: readonly Standing[], running: readonly Standing[]): boolean {
  return all.every((task) => {
    if (isPoststop(task.spec)) return true;
    return running.includes(task) || (!isLasting(task.spec) && isDead(task) && !task.state.failed);
  });
}
