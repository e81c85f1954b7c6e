import type { JobSpec, JobType } from './spec.js';

/** Its slots are the nodes that suit it. */
export function runsOnEveryNode(type: JobType): boolean {
  return type === 'system' || type === 'sysbatch';
}

/** A task that exits with 0 has done its work. */
export function runsToCompletion(type: JobType): boolean {
  return type === 'batch' || type === 'sysbatch';
}

export function takesDispatches({ ParameterizedJob, Dispatched }: JobSpec): boolean {
  return ParameterizedJob !== null && !Dispatched;
}

/** A job that is both periodic and parameterized passes its schedule on to the jobs that are dispatched from it. */
export function runsOnSchedule(spec: JobSpec): boolean {
  return spec.Periodic !== null && !takesDispatches(spec);
}

/** It runs nothing itself, and is the pattern for the jobs that it launches. */
export function isLauncher(spec: JobSpec): boolean {
  return spec.Periodic !== null || takesDispatches(spec);
}
