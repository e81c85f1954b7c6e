import { isActive } from '../deployment/model.js';
import { changesMade } from '../evaluation/changes.js';
import type { Evaluation, Findings } from '../evaluation/model.js';
import { amend, findingsFor } from '../evaluation/record.js';
import { currentDeployment } from '../group/group.js';
import { currentVersion } from '../job/lookup.js';
import { jobKey, type Job } from '../job/model.js';
import { sameJson } from '../jobspec/compare.js';
import type { DomainEvent } from '../state/events.js';
import { oldestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import type { Pass } from './pass.js';

/** The record of a pass that filled its commit, and goes on in the next. */
export function isUnfinished({ status, waitUntilMs }: Findings): boolean {
  return status === 'pending' && waitUntilMs === null;
}

export function openEvaluations(state: State, job: Job): Evaluation[] {
  return state.openEvaluationsByJob
    .get(jobKey(job))
    .filter(({ jobCreateIndex }) => jobCreateIndex === job.createIndex)
    .sort(oldestFirst);
}

function eventsOf({ draft, firstEvent }: Pass): DomainEvent[] {
  return draft.events.slice(firstEvent);
}

/** The `nomad` CLI follows the deployment that an evaluation names, so it names only one that it starts or advances. */
function deploymentAdvanced(pass: Pass, job: Job): string | null {
  const deployment = currentDeployment(pass.draft.state, job);
  if (!deployment) return null;
  const joined = eventsOf(pass).some(
    (event) =>
      (event.type === 'AllocationPlaced' && event.placement.deploymentId === deployment.id) ||
      (event.type === 'DeploymentEnded' && event.deploymentId === deployment.id && event.status === 'successful'),
  );
  const { trigger } = pass.request;
  const aboutIt = trigger === 'job-register' || trigger === 'job-scaling' || trigger === 'deployment-watcher';
  return joined || (aboutIt && isActive(deployment)) ? deployment.id : null;
}

/** A job has one blocked evaluation while anything of it is unplaced, and that always holds today's reasons. */
function keepBlocked(pass: Pass, job: Job, blocked: Evaluation | undefined): string | null {
  const { draft, failures } = pass;
  if (failures.length === 0) {
    const placed = eventsOf(pass).some(({ type }) => type === 'AllocationPlaced');
    if (blocked) amend(draft, blocked, { status: placed ? 'complete' : 'canceled', failures });
    return null;
  }
  if (blocked) {
    if (!sameJson(blocked.failures, failures)) amend(draft, blocked, { failures });
    return blocked.id;
  }
  const findings = findingsFor(currentVersion(draft.state, job), draft.newId(), { trigger: 'queued-allocs' });
  const description = 'created to place remaining allocations';
  draft.emit({ type: 'EvaluationRecorded', evaluation: { ...findings, status: 'blocked', description, failures } });
  return findings.id;
}

function conclude(pass: Pass, job: Job): Partial<Findings> {
  const { draft } = pass;
  const open = openEvaluations(draft.state, job);
  const blockedEvalId = keepBlocked(
    pass,
    job,
    open.find(({ status }) => status === 'blocked'),
  );
  for (const evaluation of open) {
    if (evaluation.waitUntilMs === null || pass.deferredEvalIds.has(evaluation.id)) continue;
    amend(draft, evaluation, { status: evaluation.waitUntilMs <= draft.nowMs ? 'complete' : 'canceled' });
  }
  return { status: 'complete', failures: pass.failures, blockedEvalId };
}

/** Records what the pass found. A pass that nobody asked for, and that changed no allocation, leaves no record. */
export function recordPass(pass: Pass, job: Job): void {
  const { draft, evalId, request } = pass;
  const acted = eventsOf(pass).some(({ type }) => type.startsWith('Allocation'));
  const deploymentId = deploymentAdvanced(pass, job);
  const unfinished = openEvaluations(draft.state, job).filter(isUnfinished);
  const result: Partial<Findings> = draft.full ? { status: 'pending' } : conclude(pass, job);
  const changesSince = (id: string, since: number): Findings['changes'] =>
    result.failures && changesMade(draft.state, job, { evalId: id, since, failures: result.failures });
  if (result.status === 'complete') {
    for (const earlier of unfinished) {
      const changes = changesSince(earlier.id, earlier.createIndex);
      amend(draft, earlier, { ...result, changes, deploymentId: earlier.deploymentId ?? deploymentId });
    }
  }
  if (unfinished.some(({ id }) => id === evalId) || !(acted || request.requested)) return;
  const findings = findingsFor(currentVersion(draft.state, job), evalId, request);
  const changes = changesSince(evalId, draft.index);
  draft.emit({
    type: 'EvaluationRecorded',
    evaluation: { ...findings, ...result, ...(changes && { changes }), deploymentId },
  });
}
