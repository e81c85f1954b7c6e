import {
  hasEnded,
  takesDispatches,
  type Allocation,
  type Job,
  type JobSummary,
  type JobVersion,
  type Scaling,
  type Submission,
} from '#libs/domain';
import type { Entry } from '#libs/projections';
import { indexesOf, keyed, nanoseconds, type Wire } from '../wire/values.js';
import { specShape } from './spec-shape.js';

export function tagShape({ name, description, timeMs }: NonNullable<JobVersion['tag']>): Wire {
  return { Name: name, Description: description, TaggedTime: nanoseconds(timeMs) };
}

/** One version, whole. It is valid input too: `nomad job start` sends it back. */
export function versionShape(version: JobVersion, status: JobSummary['status']): Wire {
  return Object.assign(specShape(version.job.spec), {
    Status: status,
    StatusDescription: '',
    Stable: version.stable,
    VersionTag: version.tag && tagShape(version.tag),
    Version: version.version,
    SubmitTime: nanoseconds(version.submitTimeMs),
    CreateIndex: version.jobCreateIndex,
    ModifyIndex: version.modifyIndex,
    JobModifyIndex: version.createIndex,
  });
}

export function jobShape({ row, derived }: Entry<'jobs'>, current: JobVersion): Wire {
  return { ...versionShape(current, derived.status), ModifyIndex: Math.max(row.modifyIndex, current.modifyIndex) };
}

export function jobStub(job: Entry<'jobs'>, current: JobVersion, { withMeta }: { withMeta: boolean }): Wire {
  const { spec } = current.job;
  const { ID, ParentID, Name, Namespace, Datacenters, NodePool, Type, Priority, Stop, Meta } = spec;
  return {
    ID,
    ParentID,
    Name,
    Namespace,
    Datacenters,
    NodePool,
    Type,
    Priority,
    Periodic: spec.Periodic !== null,
    ParameterizedJob: takesDispatches(spec),
    Multiregion: null,
    Stop,
    Status: job.derived.status,
    StatusDescription: '',
    JobSummary: summaryShape(job),
    ...indexesOf(job.row),
    JobModifyIndex: current.createIndex,
    SubmitTime: nanoseconds(current.submitTimeMs),
    Meta: withMeta ? Meta : null,
  };
}

export function summaryShape({ row, derived }: Entry<'jobs'>): Wire {
  return {
    JobID: row.jobId,
    Namespace: row.namespace,
    Summary: keyed(
      derived.groups,
      ({ group }) => group,
      (counts) => ({
        Queued: counts.queued,
        Starting: counts.starting,
        Running: counts.running,
        Failed: counts.failed,
        Complete: counts.complete,
        Lost: counts.lost,
        Unknown: counts.unknown,
      }),
    ),
    Children: { Pending: derived.children.pending, Running: derived.children.running, Dead: derived.children.dead },
    ...indexesOf(row),
  };
}

export function submissionShape(version: JobVersion, submission: Submission): Wire {
  return {
    Source: submission.source,
    Format: submission.format,
    VariableFlags: submission.variableFlags,
    Variables: submission.variables,
    Namespace: version.namespace,
    JobID: version.jobId,
    Version: version.version,
    JobModifyIndex: version.createIndex,
  };
}

function scalingEvent(scaling: Scaling): Wire {
  return {
    Count: scaling.count,
    PreviousCount: scaling.previousCount,
    Message: scaling.message,
    Error: scaling.error,
    Meta: scaling.meta,
    EvalID: null,
    Time: nanoseconds(scaling.timeMs),
    CreateIndex: scaling.index,
  };
}

export function scaleShape(job: Job, current: JobVersion, allocations: readonly Allocation[]): Wire {
  const { Stop, TaskGroups } = current.job.spec;
  const placed = allocations.filter((alloc) => alloc.jobCreateIndex === job.createIndex && !hasEnded(alloc));
  return {
    JobID: job.jobId,
    Namespace: job.namespace,
    JobCreateIndex: job.createIndex,
    JobModifyIndex: current.createIndex,
    JobStopped: Stop,
    TaskGroups: keyed(
      TaskGroups,
      ({ Name }) => Name,
      ({ Name, Count }) => {
        const copies = placed.filter((alloc) => alloc.group === Name);
        return {
          Desired: Count,
          Placed: copies.length,
          Running: copies.filter((alloc) => alloc.status === 'running').length,
          Healthy: copies.filter((alloc) => alloc.health?.healthy === true).length,
          Unhealthy: copies.filter((alloc) => alloc.health?.healthy === false).length,
          Events: job.scalings.filter((scaling) => scaling.group === Name).map(scalingEvent),
        };
      },
    ),
  };
}
