import type { PlacementFailure } from '../evaluation/model.js';
import { jobKey, type JobIdentity } from '../job/model.js';
import type { State } from '../state/state.js';

function nodes(count: number): string {
  return count === 1 ? '1 node' : `${count} nodes`;
}

export function describeFailure({ nodesEvaluated, filtered, exhausted }: PlacementFailure): string {
  if (nodesEvaluated === 0) return "no ready, eligible node is in the job's pool and datacenters";
  return [
    ...exhausted.map(([dimension, count]) => `${dimension} exhausted on ${nodes(count)}`),
    ...filtered.map(([constraint, count]) => `constraint ${constraint} excludes ${nodes(count)}`),
  ].join('; ');
}

/** Why some of a group's copies are unplaced, as its job's blocked evaluation has it. */
export function blockedBy(state: State, job: JobIdentity, group: string): PlacementFailure | undefined {
  return state.blockedEvaluationsByJob
    .get(jobKey(job))
    .filter(({ jobCreateIndex }) => jobCreateIndex === job.jobCreateIndex)
    .flatMap(({ failures }) => failures)
    .find((failure) => failure.group === group);
}
