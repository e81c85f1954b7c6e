import { hasEnded, type Allocation, type AllocationStatus } from '../allocation/model.js';
import { groupsOf } from '../group/group.js';
import { slotsOf } from '../group/slots.js';
import { vacancyOf } from '../group/vacancy.js';
import { isLauncher, type JobSpec } from '../jobspec/index.js';
import { blockedBy } from '../placement/describe.js';
import type { State } from '../state/state.js';
import { childrenOf, currentVersion, straysOf } from './lookup.js';
import { groupKey, identityOf, jobKey, type Job } from './model.js';

export interface GroupSummary {
  readonly group: string;
  readonly queued: number;
  readonly starting: number;
  readonly running: number;
  readonly failed: number;
  readonly complete: number;
  readonly lost: number;
  readonly unknown: number;
}

export type JobStatus = 'pending' | 'running' | 'dead';

export interface JobSummary {
  readonly status: JobStatus;
  readonly groups: readonly GroupSummary[];
  /** The jobs that it has launched. Those that are gone count as dead. */
  readonly children: Readonly<Record<JobStatus, number>>;
}

export function allocationsOfJob(state: State, job: Job): Allocation[] {
  return state.allocationsByJob.view(jobKey(job)).filter(({ jobCreateIndex }) => jobCreateIndex === job.createIndex);
}

function isRunOf(job: Job, alloc: Allocation): boolean {
  return alloc.jobCreateIndex === job.createIndex && !hasEnded(alloc);
}

/** A job is dead only when nothing of it runs and nothing is due to. */
export function jobStatus(state: State, job: Job): JobStatus {
  if (state.allocationsByJob.some(jobKey(job), (alloc) => isRunOf(job, alloc))) return 'running';
  const { spec } = currentVersion(state, job).job;
  if (isLauncher(spec)) return spec.Stop ? 'dead' : 'running';
  const groups = groupsOf(state, job);
  if (groups.some((group) => group.job.Type === 'system')) return 'running';
  // Its slots come and go with nodes, so it waits only where a pass has said so.
  if (spec.Type === 'sysbatch') {
    return groups.some((group) => blockedBy(state, group.identity, group.spec.Name)) ? 'pending' : 'dead';
  }
  const due = groups.some((group) => slotsOf(group).some((slot) => slot.wanted && vacancyOf(group, slot) !== null));
  // A deployment that is resumed, promoted or reverted gives failed slots another version to try.
  const mayRetry = groups.some(
    ({ deploymentId, goal, phase }) => deploymentId !== null && (goal?.autoRevert || phase !== 'advancing'),
  );
  return due || mayRetry ? 'pending' : 'dead';
}

function summarize(state: State, job: Job, group: string): GroupSummary {
  const allocs = state.allocationsByGroup.view(groupKey(identityOf(job), group));
  const count: Record<AllocationStatus, number> = {
    pending: 0,
    running: 0,
    complete: 0,
    failed: 0,
    lost: 0,
    unknown: 0,
  };
  for (const { status } of allocs) {
    // Nearly all are, and a named field is far quicker than a computed one.
    if (status === 'running') count.running += 1;
    else count[status] += 1;
  }
  const collected = job.collected.find((entry) => entry.group === group);
  return {
    group,
    queued: blockedBy(state, identityOf(job), group)?.unplaced ?? 0,
    starting: count.pending,
    running: count.running,
    failed: count.failed + (collected?.failed ?? 0),
    complete: count.complete + (collected?.complete ?? 0),
    lost: count.lost + (collected?.lost ?? 0),
    unknown: count.unknown,
  };
}

/** Covers the current version's groups, and any removed group that still has something running. */
export function jobSummary(state: State, job: Job): JobSummary {
  const names = new Set(currentVersion(state, job).job.spec.TaskGroups.map(({ Name }) => Name));
  const removed = straysOf(state, job, names).filter((alloc) => isRunOf(job, alloc));
  for (const name of removed.map(({ group }) => group).sort()) names.add(name);
  const children = { pending: 0, running: 0, dead: job.goneChildren };
  for (const child of childrenOf(state, job)) children[jobStatus(state, child)] += 1;
  return { status: jobStatus(state, job), groups: [...names].map((group) => summarize(state, job, group)), children };
}

/** A refusal names this many things at most. */
const MAX_NAMED = 20;

/** Empty if there are none. */
export function nameSome(names: readonly string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.toSorted().slice(0, MAX_NAMED).join(', ') + more;
}

/** Names the matching jobs that are not dead; empty if there are none. */
export function liveJobsWhere(state: State, matches: (spec: JobSpec) => boolean): string {
  const live = state.jobs
    .all()
    .filter((job) => matches(currentVersion(state, job).job.spec) && jobStatus(state, job) !== 'dead');
  return nameSome(live.map(({ jobId }) => jobId));
}
