import {
  allocationName,
  groupOf,
  STOP_DESCRIPTIONS,
  type Allocation,
  type JobSpec,
  type JobSummary,
  type JobVersion,
  type TaskEvent,
  type TaskState,
} from '#libs/domain';
import { choiceShape } from '../evaluations/metrics-shape.js';
import { versionShape } from '../jobs/shape.js';
import { groupShape } from '../jobs/spec-shape.js';
import { keyed, nanoseconds, rfc3339, stampsOf, type Wire } from '../wire/values.js';
import { allocatedResources, grantOf, legacyResources } from './resources-shape.js';

function eventShape(event: TaskEvent): Wire {
  const { exitCode, signal } = event;
  return {
    Type: event.type,
    Time: nanoseconds(event.timeMs),
    DisplayMessage: event.message,
    Message: event.message,
    FailsTask: event.failsTask ?? false,
    ExitCode: exitCode ?? 0,
    Signal: signal ?? 0,
    Details: {
      ...(exitCode !== undefined && { exit_code: String(exitCode) }),
      ...(signal !== undefined && { signal: String(signal) }),
    },
    // Nomad's older fields for what the message says.
    DiskLimit: 0,
    DownloadError: '',
    DriverError: '',
    DriverMessage: '',
    FailedSibling: '',
    GenericSource: '',
    KillError: '',
    KillReason: '',
    KillTimeout: 0,
    RestartReason: '',
    SetupError: '',
    StartDelay: 0,
    TaskSignal: '',
    TaskSignalReason: '',
    ValidationError: '',
    VaultError: '',
  };
}

function taskShape(task: TaskState): Wire {
  return {
    State: task.state,
    Failed: task.failed,
    Paused: '',
    Restarts: task.restarts,
    StartedAt: rfc3339(task.startedAtMs),
    FinishedAt: rfc3339(task.finishedAtMs),
    LastRestart: rfc3339(task.lastRestartMs),
    Events: task.events.map(eventShape),
  };
}

function healthShape({ health, canary, deploymentId, modifyIndex }: Allocation): Wire | null {
  if (!health && !canary && deploymentId === null) return null;
  return {
    Healthy: health?.healthy ?? null,
    Canary: canary,
    Timestamp: rfc3339(health?.timeMs ?? null),
    ModifyIndex: modifyIndex,
  };
}

function reschedulesShape({ reschedules }: Allocation): Wire | null {
  if (reschedules.length === 0) return null;
  return {
    Events: reschedules.map(({ allocId, nodeId, timeMs, delayMs }) => ({
      PrevAllocID: allocId,
      PrevNodeID: nodeId,
      RescheduleTime: nanoseconds(timeMs),
      Delay: nanoseconds(delayMs),
    })),
  };
}

function desireShape({ imported, stop, preemptedBy }: Allocation): Wire {
  if (imported) return { DesiredStatus: imported.desiredStatus, DesiredDescription: imported.desiredDescription };
  if (!stop) return { DesiredStatus: 'run', DesiredDescription: '' };
  const preempted = stop.reason === 'preempted';
  return {
    DesiredStatus: preempted ? 'evict' : 'stop',
    DesiredDescription:
      preempted && preemptedBy ? `Preempted by alloc ID ${preemptedBy}` : STOP_DESCRIPTIONS[stop.reason],
  };
}

export function allocationStub(alloc: Allocation): Wire {
  const { imported, stop } = alloc;
  return {
    ID: alloc.id,
    Name: imported?.name || allocationName(alloc),
    Namespace: alloc.namespace,
    EvalID: alloc.evalId,
    NodeID: alloc.nodeId,
    NodeName: alloc.nodeName,
    JobID: alloc.jobId,
    JobType: alloc.jobType,
    JobVersion: (imported ?? alloc).jobVersion,
    TaskGroup: alloc.group,
    ...desireShape(alloc),
    DesiredTransition: {
      Migrate: alloc.migration ? true : null,
      MigrateDisablePlacement: null,
      Reschedule: null,
      ForceReschedule: null,
      NoShutdownDelay: stop?.skipShutdownDelay ? true : null,
    },
    ClientStatus: alloc.status,
    ClientDescription: alloc.description,
    TaskStates: alloc.tasks.length > 0 ? keyed(alloc.tasks, ({ name }) => name, taskShape) : null,
    DeploymentID: alloc.deploymentId ?? '',
    DeploymentStatus: healthShape(alloc),
    FollowupEvalID: alloc.followupEvalId ?? '',
    PreviousAllocation: alloc.previousId ?? '',
    NextAllocation: alloc.nextId ?? '',
    PreemptedByAllocation: alloc.preemptedBy ?? '',
    PreemptedAllocations: alloc.preempts.length > 0 ? alloc.preempts : null,
    RescheduleTracker: reschedulesShape(alloc),
    ...stampsOf(alloc),
  };
}

/** The job as an allocation embeds it: at the allocation's own version. */
export interface EmbeddedJob {
  readonly version: JobVersion;
  readonly status: JobSummary['status'];
}

/** An imported allocation's job may lack its group or tasks, and the `nomad` CLI panics unless it finds them. */
function groupsCovering({ group: name, tasks }: Allocation, spec: JobSpec): unknown[] {
  const group = groupOf(spec, name);
  const missing = tasks.filter((task) => !group?.Tasks.some(({ Name }) => Name === task.name));
  const standIns = missing.map((task) => ({ Name: task.name }));
  const groups = spec.TaskGroups.map((each) => groupShape(each, spec));
  if (!group) return [...groups, { Name: name, Tasks: standIns }];
  return groups.map((each) => (each.Name === name ? { ...each, Tasks: [...each.Tasks, ...standIns] } : each));
}

const shapes = new WeakMap<JobVersion, Wire>();

/** Most allocations of a list embed one of a few jobs. */
function sharedShape(version: JobVersion, status: EmbeddedJob['status']): Wire {
  const known = shapes.get(version);
  if (known?.Status === status) return known;
  const shape = versionShape(version, status);
  shapes.set(version, shape);
  return shape;
}

function embeddedJobShape(alloc: Allocation, { version, status }: EmbeddedJob): Wire {
  const job = sharedShape(version, status);
  if (!alloc.imported) return job;
  return { ...job, Version: alloc.imported.jobVersion, TaskGroups: groupsCovering(alloc, version.job.spec) };
}

export function allocationShape(alloc: Allocation, { version, status }: EmbeddedJob): Wire {
  const { spec } = version.job;
  const group = groupOf(spec, alloc.group);
  const grant = alloc.imported?.grant ?? grantOf(alloc, group);
  return Object.assign(allocationStub(alloc), legacyResources(alloc, grant), {
    Job: embeddedJobShape(alloc, { version, status }),
    AllocatedResources: allocatedResources(alloc, grant, group),
    Metrics: choiceShape(alloc, spec.NodePool),
    SigningKeyID: '',
    AllocModifyIndex: alloc.modifyIndex,
  });
}
