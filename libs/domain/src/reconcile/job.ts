import { isLive, type Allocation } from '../allocation/model.js';
import { concludeDeployment, steerDeployment } from '../deployment/steer.js';
import type { Cause } from '../evaluation/model.js';
import { amend, findingsFor } from '../evaluation/record.js';
import { groupsOf } from '../group/group.js';
import { currentVersion, jobOf, straysOf } from '../job/lookup.js';
import { identityOf, type Job } from '../job/model.js';
import { isLauncher } from '../jobspec/index.js';
import { launchDueAtMs, launchIfDue } from '../launch/schedule.js';
import { rehearse, type Decision, type Draft, type Inputs } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import { DONE } from '../state/result.js';
import type { State } from '../state/state.js';
import { isUnfinished, openEvaluations, recordPass } from './evaluations.js';
import { reconcileGroup } from './group.js';
import { Pass, type PassRequest } from './pass.js';

/** Stops what no group claims: the copies of a stopped or purged job, and of a group that was removed. */
function stopUnclaimed(pass: Pass, key: string): void {
  const { state } = pass.draft;
  const job = state.jobs.get(key);
  const claimed = new Set(job ? groupsOf(state, job).map(({ spec }) => spec.Name) : []);
  // Finished batch work is let go too, so that it runs again if its job is started again.
  const holdsSlot = (alloc: Allocation): boolean => isLive(alloc) || (!alloc.stop && alloc.status === 'complete');
  const unclaimed = (job ? straysOf(state, job, claimed) : state.allocationsByJob.view(key)).filter(holdsSlot);
  for (const alloc of unclaimed.sort(oldestFirst)) pass.stop(alloc, 'not-needed');
}

function closeEvaluationsOfPurged(draft: Draft, key: string): void {
  const job = draft.state.jobs.get(key);
  for (const evaluation of draft.state.openEvaluationsByJob.get(key).sort(oldestFirst)) {
    if (evaluation.jobCreateIndex === job?.createIndex || draft.full) continue;
    amend(draft, evaluation, { status: isUnfinished(evaluation) ? 'complete' : 'canceled' });
  }
}

function beginPass(draft: Draft, key: string, request: PassRequest): Pass {
  const job = draft.state.jobs.get(key);
  const open = job && !request.requested ? openEvaluations(draft.state, job) : [];
  const retryIsDue = open.some(({ waitUntilMs }) => waitUntilMs !== null && waitUntilMs <= draft.nowMs);
  const evalId = open.find(isUnfinished)?.id ?? draft.newId();
  return new Pass(draft, evalId, retryIsDue ? { trigger: 'alloc-failure' } : request);
}

function followSchedule(pass: Pass, job: Job): void {
  const { draft } = pass;
  const childKey = launchIfDue(draft, job);
  if (childKey !== null) evaluate(draft, childKey, { trigger: 'periodic-job', requested: true });
  const nextMs = launchDueAtMs(draft.state, jobOf(draft.state, identityOf(job)) ?? job);
  if (nextMs !== null) pass.wakeAt(nextMs);
}

/** Closes the gap between what a job wants and what runs, as far as one commit can. */
export function evaluate(draft: Draft, key: string, request: PassRequest): Pass {
  const { state } = draft;
  const pass = beginPass(draft, key, request);
  const found = state.jobs.get(key);
  if (found && isLauncher(currentVersion(state, found).job.spec)) followSchedule(pass, found);
  steerDeployment(draft, key);
  stopUnclaimed(pass, key);
  const steered = state.jobs.get(key);
  for (const group of steered ? groupsOf(state, steered) : []) reconcileGroup(pass, group);
  const deadlineMs = concludeDeployment(draft, key);
  if (deadlineMs !== null) pass.wakeAt(deadlineMs);
  closeEvaluationsOfPurged(draft, key);
  const job = state.jobs.get(key);
  if (job && !isLauncher(currentVersion(state, job).job.spec)) recordPass(pass, job);
  return pass;
}

export interface Reconciled extends Decision {
  readonly wakeAtMs: number | null;
}

/** The writer's own look at a job that a commit or a deadline has marked. */
export function reconcile(state: State, key: string, cause: Cause, inputs: Inputs): Reconciled {
  return rehearse(state, inputs, (draft) => {
    const { wakeAtMs } = evaluate(draft, key, cause);
    return { result: DONE, events: draft.events, wakeAtMs };
  });
}

/** Records that a pass could not be made. The job then waits for its next change. */
export function park(state: State, key: string, cause: Cause, reason: string, inputs: Inputs): Decision {
  return rehearse(state, inputs, (draft) => {
    const job = state.jobs.get(key);
    if (job) {
      const failed = { status: 'failed', description: reason } as const;
      for (const evaluation of openEvaluations(state, job).filter(isUnfinished)) amend(draft, evaluation, failed);
      const findings = findingsFor(currentVersion(state, job), draft.newId(), cause);
      draft.emit({ type: 'EvaluationRecorded', evaluation: { ...findings, ...failed } });
    }
    return { result: DONE, events: draft.events };
  });
}
