import { diffJobs, formatWarnings, type GroupChanges, type JobDiff, type JobPlan, type JobSpec } from '#libs/domain';
import { allocationStub } from '../allocations/shape.js';
import { failuresShape } from '../evaluations/metrics-shape.js';
import { changesShape } from '../evaluations/shape.js';
import { rfc3339, type Wire } from '../wire/values.js';

/** By the words that the CLI prints and colours. It lists whatever is here, so zeros are left out. */
function updatesOf(changes: GroupChanges): Record<string, number> {
  const counts = {
    create: changes.place,
    destroy: changes.stop,
    ignore: changes.ignore,
    migrate: changes.migrate,
    canary: changes.canary,
    'in-place update': changes.inPlaceUpdate,
    'create/destroy update': changes.destructiveUpdate,
  };
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

function annotatedDiff(plan: JobPlan, spec: JobSpec): JobDiff {
  const diff = diffJobs(plan.current, spec);
  const TaskGroups = diff.TaskGroups.map((group) => {
    const changes = plan.groups.find((planned) => planned.group === group.Name);
    return changes ? { ...group, Updates: updatesOf(changes) } : group;
  });
  return { ...diff, TaskGroups };
}

export function planShape(plan: JobPlan, job: { spec: JobSpec; warnings: string[] }, withDiff: boolean): Wire {
  return {
    JobModifyIndex: plan.jobModifyIndex,
    Diff: withDiff ? annotatedDiff(plan, job.spec) : null,
    Annotations: {
      DesiredTGUpdates: changesShape(plan.groups),
      PreemptedAllocs: plan.preempted.length > 0 ? plan.preempted.map((alloc) => allocationStub(alloc)) : null,
    },
    FailedTGAllocs: failuresShape(plan.failures),
    CreatedEvals: null,
    NextPeriodicLaunch: rfc3339(plan.nextLaunchMs),
    Warnings: formatWarnings(job.warnings),
  };
}
