import { isLive, type Allocation } from '../allocation/model.js';
import type { GroupChanges, PlacementFailure } from '../evaluation/model.js';
import { allocationsOf, groupFor, isOutdated, type Group } from '../group/group.js';
import { slotKey, slotsOf } from '../group/slots.js';
import { isLauncher, type JobSpec } from '../jobspec/index.js';
import { scheduledChild } from '../launch/children.js';
import { nextLaunchMs } from '../launch/cron.js';
import { evaluate } from '../reconcile/job.js';
import { rehearse, type Draft, type Inputs } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import type { Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { addVersion, keyOfSpec, refuseParentage, storedVersion } from './admit.js';
import { identityOf, type Job } from './model.js';
import { allocationsOfJob } from './summary.js';

export interface JobPlan {
  readonly ok: true;
  /** Zero for a new job. */
  readonly jobModifyIndex: number;
  readonly current: JobSpec | null;
  /** What the first round of scheduling would do. */
  readonly groups: readonly GroupChanges[];
  readonly failures: readonly PlacementFailure[];
  readonly preempted: readonly Allocation[];
  readonly nextLaunchMs: number | null;
}

/** A plan looks at about 50,000 placements at most, since it holds up its API instance meanwhile. */
const MAX_PLAN_COMMITS = 64;

function schedule(draft: Draft, key: string): PlacementFailure[] {
  for (let commits = 1; ; commits++) {
    draft.nextCommit();
    const { failures } = evaluate(draft, key, { trigger: 'job-register' });
    if (!draft.full || commits === MAX_PLAN_COMMITS) return failures;
  }
}

/** A system job's canaries take the place of old copies, and are counted with those. */
function canariesOwed(group: Group, before: readonly Allocation[]): number {
  if (group.phase !== 'canary' || group.job.Type !== 'service' || !group.goal) return 0;
  return group.goal.desiredCanaries - before.filter((alloc) => alloc.canary && !isOutdated(group, alloc)).length;
}

function changesTo(
  state: State,
  job: Job,
  name: string,
  before: readonly Allocation[],
  unplaced: number,
): GroupChanges {
  const group = groupFor(state, { ...identityOf(job), group: name });
  const placed = group ? allocationsOf(group).filter(({ createIndex }) => createIndex > state.position.index) : [];
  const refilled = new Set(placed.map(slotKey));
  const counts = { stop: 0, migrate: 0, ignore: 0, inPlaceUpdate: 0, destructiveUpdate: 0 };
  let waiting = 0;
  for (const old of before) {
    const alloc = state.allocations.get(old.id) ?? old;
    const replaced = alloc.stop ? alloc.stop.reason === 'updating' : refilled.has(slotKey(alloc));
    if (alloc.migration && (alloc.stop || replaced)) counts.migrate += 1;
    else if (replaced) counts.destructiveUpdate += 1;
    else if (alloc.stop) counts.stop += 1;
    else if (alloc.jobVersion !== old.jobVersion) counts.inPlaceUpdate += 1;
    else counts.ignore += 1;
    if (group?.phase === 'advancing' && isLive(alloc) && isOutdated(group, alloc)) waiting += 1;
  }
  const canary = group ? canariesOwed(group, before) : 0;
  const held = new Set(before.map(slotKey));
  const empty = group
    ? slotsOf(group).filter(({ key, wanted, extra }) => wanted && !extra && !held.has(key)).length
    : 0;
  const starts = Math.max(0, placed.length + unplaced - canary);
  const place = Math.min(empty, starts);
  // An update that has to wait, for room or for the budget, must not read as "no changes".
  const blocked = starts - place - counts.migrate - counts.destructiveUpdate;
  const delayed = Math.min(waiting, counts.ignore, Math.max(blocked, Number(counts.destructiveUpdate === 0)));
  counts.destructiveUpdate += delayed;
  counts.ignore -= delayed;
  return { group: name, ...counts, place, canary, preemptions: placed.flatMap(({ preempts }) => preempts).length };
}

/** What registering the spec would start now or, for a periodic or parameterized job, at each launch. */
function subjectOf(draft: Draft, spec: JobSpec): JobSpec {
  if (!isLauncher(spec)) return spec;
  const child = { ...scheduledChild(draft.state, spec, draft.nowMs), ParameterizedJob: null };
  addVersion(draft, child, null, 'launch');
  return child;
}

/** Runs the real scheduler on the spec, and changes nothing. It refuses what registering would. */
export function planJob(state: State, spec: JobSpec, inputs: Inputs): JobPlan | Refusal {
  const stored = storedVersion(state, keyOfSpec(spec));
  const storedJob = state.jobs.get(keyOfSpec(spec));
  const before = storedJob ? allocationsOfJob(state, storedJob).filter(isLive) : [];
  return rehearse(state, inputs, (draft) => {
    const refusal = refuseParentage(stored, spec) ?? addVersion(draft, spec, null, 'register');
    if (refusal) return refusal;
    const key = keyOfSpec(subjectOf(draft, spec));
    const failures = schedule(draft, key);
    const job = state.jobs.get(key);
    const names = new Set([...spec.TaskGroups.map(({ Name }) => Name), ...before.map(({ group }) => group).sort()]);
    const groups = [...names].flatMap((name) => {
      const unplaced = failures.find(({ group }) => group === name)?.unplaced ?? 0;
      const copies = before.filter(({ group }) => group === name);
      return job ? [changesTo(state, job, name, copies, unplaced)] : [];
    });
    const placed = state.allocationsByJob.get(key).filter(({ createIndex }) => createIndex > state.position.index);
    return {
      ok: true,
      jobModifyIndex: stored?.createIndex ?? 0,
      current: stored?.job.spec ?? null,
      groups,
      failures,
      preempted: placed
        .flatMap(({ preempts }) => preempts.flatMap((id) => state.allocations.get(id) ?? []))
        .sort(oldestFirst),
      nextLaunchMs: spec.Periodic && nextLaunchMs(spec.Periodic, draft.nowMs),
    };
  });
}
