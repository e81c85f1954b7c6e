import { excessMatching } from '../constraint/index.js';
import { refusePoolFor } from '../namespace/pools.js';
import { excessCount, groupOf, sameSpec, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import { schedulerOf } from '../scheduler/settings.js';
import type { Draft } from '../state/draft.js';
import type { EventOf } from '../state/events.js';
import { refuse, type Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { currentVersion } from './lookup.js';
import { JOB_VERSION, jobKey, type JobVersion, type Submission } from './model.js';

/** Leaves room in a commit for a full pass beside the job, so that one which was admitted can always be stopped. */
export const MAX_JOB_BYTES = 3 * 1024 * 1024;

export function keyOfSpec(spec: JobSpec): string {
  return jobKey({ namespace: spec.Namespace, jobId: spec.ID });
}

export function storedVersion(state: State, key: string): JobVersion | undefined {
  const job = state.jobs.get(key);
  return job && currentVersion(state, job);
}

/** A dead job may outlive its namespace or pool, but cannot run without them. */
export function refuseHomeless(state: State, spec: JobSpec): Refusal | null {
  const id = JSON.stringify(spec.ID);
  if (!state.namespaces.get(spec.Namespace)) {
    return refuse('invalid', `job ${id} is in nonexistent namespace ${JSON.stringify(spec.Namespace)}`);
  }
  if (!state.pools.get(spec.NodePool)) {
    return refuse('invalid', `job ${id} is in nonexistent node pool ${JSON.stringify(spec.NodePool)}`);
  }
  return null;
}

type Reason = EventOf<'JobVersionAdded'>['reason'];

function kindOf({ Type, Periodic, ParameterizedJob }: JobSpec): string {
  return [Periodic && 'periodic', ParameterizedJob && 'parameterized', Type].filter(Boolean).join(' ');
}

/** An operator may close the region to new work, to let it recover. */
export function refuseIfClosed(state: State): Refusal | null {
  if (!schedulerOf(state).rejectJobs) return null;
  return refuse('forbidden', 'Job registration, dispatch, and scale are disabled by the scheduler configuration');
}

/** A job's parent decides which variables it may read, so nobody may just claim one. */
export function refuseParentage(stored: JobVersion | undefined, { ParentID }: JobSpec): Refusal | null {
  if (ParentID === (stored?.job.spec.ParentID ?? '')) return null;
  return refuse('invalid', "a job's ParentID is set when it is launched, and cannot be given or changed");
}

export function refusalOf(state: State, spec: JobSpec, submission: Submission | null, reason: Reason): Refusal | null {
  const homeless = refuseHomeless(state, spec);
  if (homeless) return homeless;
  // A job that was admitted to its pool can still scale and launch, whatever its namespace has come to allow.
  const wasAdmitted = reason === 'scale' || reason === 'launch';
  const barred = wasAdmitted ? null : refusePoolFor(state, spec.Namespace, spec.NodePool);
  if (barred) return barred;
  const slow = wasAdmitted ? null : excessMatching(spec, () => state.nodes.all());
  if (slow) return refuse('invalid', slow);
  // Scaling and preserved counts do not pass through the parser.
  const excess = excessCount(spec);
  if (excess) return refuse('invalid', excess);
  const storedKind = kindOf(storedVersion(state, keyOfSpec(spec))?.job.spec ?? spec);
  if (storedKind !== kindOf(spec)) {
    return refuse('invalid', `cannot update job from type "${storedKind}" to "${kindOf(spec)}". Purge it first.`);
  }
  const bytes = new TextEncoder().encode(JSON.stringify([spec, submission])).length;
  if (bytes <= MAX_JOB_BYTES) return null;
  return refuse(
    'too-large',
    `the job takes ${bytes} bytes with its defaults and source; the limit is ${MAX_JOB_BYTES}`,
  );
}

/** Makes the spec the job's current version, unless it already is. */
export function addVersion(draft: Draft, spec: JobSpec, submission: Submission | null, reason: Reason): Refusal | null {
  // A job can be stopped even if its pool or namespace has gone.
  const refusal = reason === 'stop' ? null : refusalOf(draft.state, spec, submission, reason);
  if (refusal) return refusal;
  const stored = storedVersion(draft.state, keyOfSpec(spec));
  if (stored && sameSpec(stored.job.spec, spec)) return null;
  const version = stored ? stored.version + 1 : 0;
  draft.emit({ type: 'JobVersionAdded', version, reason, job: { v: JOB_VERSION, spec }, submission });
  return null;
}

/** The `nomad` CLI matches the start of these texts. */
export function checkIndex(stored: JobVersion | undefined, expected: number | null): Refusal | null {
  if (expected === null || expected === (stored?.createIndex ?? 0)) return null;
  const start = `Enforcing job modify index ${expected}`;
  if (!stored) return refuse('conflict', `${start}: job does not exist`);
  if (expected === 0) return refuse('conflict', `${start}: job already exists`);
  return refuse('conflict', `${start}: job exists with conflicting job modify index: ${stored.createIndex}`);
}

export function preserving(spec: JobSpec, stored: JobSpec, keep: { counts: boolean; resources: boolean }): JobSpec {
  function preserve(group: GroupSpec): GroupSpec {
    const old = groupOf(stored, group.Name);
    if (!old) return group;
    const Tasks = group.Tasks.map((task) => {
      const oldTask = keep.resources ? old.Tasks.find(({ Name }) => Name === task.Name) : undefined;
      return oldTask ? { ...task, Resources: oldTask.Resources } : task;
    });
    return { ...group, Count: keep.counts ? old.Count : group.Count, Tasks };
  }
  return { ...spec, TaskGroups: spec.TaskGroups.map(preserve) };
}
