import type { Allocation, StopReason } from '../allocation/model.js';
import { DOWN, gradeOf } from '../budget/budget.js';
import type { Group } from '../group/group.js';
import { outdatedIn } from '../group/in-place.js';
import { unsettled } from '../group/slots.js';
import { runsOnEveryNode, runsToCompletion } from '../jobspec/index.js';
import { belongsOn } from '../placement/feasibility.js';
import { fillSlots } from './fill.js';
import { settleOverlaps } from './overlap.js';
import type { Pass } from './pass.js';
import { rollOutNewVersion } from './roll.js';

/** A system job's copy stays on a node that takes no new work, for as long as it belongs there. */
function isTolerated({ state, job, spec }: Group, alloc: Allocation): boolean {
  return runsOnEveryNode(job.Type) && spec.Count > 0 && belongsOn(state.nodes.get(alloc.nodeId), job, spec);
}

function stopSurplus(pass: Pass, group: Group): void {
  for (const slot of pass.restlessSlots(group).filter(({ wanted }) => !wanted)) {
    for (const alloc of slot.live) if (!isTolerated(group, alloc)) pass.stop(alloc, 'not-needed');
    // A system job that failed on a node starts afresh there when the node comes back.
    const failed = group.job.Type === 'system' ? unsettled(slot) : undefined;
    if (failed) pass.stop(failed, 'not-needed');
  }
}

function reasonToLeave({ jobType }: Allocation): StopReason {
  if (runsToCompletion(jobType)) return 'interrupted';
  return jobType === 'system' ? 'node-drained' : 'migrating';
}

/** The drainer has already weighed these against the budget. With surge, one stays for as long as it serves. */
function stopMigrating(pass: Pass, group: Group): void {
  for (const { live } of pass.restlessSlots(group)) {
    for (const alloc of live)
      if (alloc.migration && gradeOf(group, alloc) === DOWN) pass.stop(alloc, reasonToLeave(alloc));
  }
}

function updateInPlace(pass: Pass, group: Group): void {
  const { draft, evalId } = pass;
  for (const { id } of outdatedIn(group, pass.restlessSlots(group)).inPlace) {
    if (draft.full) return;
    const { version: jobVersion, deploymentId } = group;
    draft.emit({ type: 'AllocationUpdated', allocId: id, jobVersion, evalId, deploymentId });
  }
}

function replaceAndFill(pass: Pass, group: Group): void {
  const turns = rollOutNewVersion(pass, group);
  if (!pass.draft.full) fillSlots(pass, group, turns);
}

const steps: readonly ((pass: Pass, group: Group) => void)[] = [
  stopSurplus, // First, so that no later step replaces what the job no longer wants.
  stopMigrating,
  updateInPlace, // From here on, an outdated copy is one that must be replaced.
  settleOverlaps,
  replaceAndFill, // Last, so that it sees every slot that the others emptied.
];

/** Each step counts on those before it having finished, so all stop when the commit is full. */
export function reconcileGroup(pass: Pass, group: Group): void {
  for (const step of steps) if (!pass.draft.full) step(pass, group);
}
