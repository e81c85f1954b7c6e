import { MAX_COUNT } from './limits.js';
import type { GroupSpec, JobSpec } from './spec.js';

/** Why the job wants too many copies, or null. A pass walks every slot of every group, so the sum is what counts. */
export function excessCount({ Type, TaskGroups }: JobSpec): string | null {
  const sum = (of: (group: GroupSpec) => number): number => TaskGroups.reduce((total, group) => total + of(group), 0);
  const totals = {
    counts: sum((group) => group.Count),
    canaries: Type === 'service' ? sum((group) => group.Update?.Canary ?? 0) : 0,
  };
  const excess = Object.entries(totals).find(([, total]) => total > MAX_COUNT);
  return excess ? `the groups' ${excess[0]} add up to ${excess[1]}, and a job's limit is ${MAX_COUNT}` : null;
}
