import { jobOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { evaluate } from '../reconcile/job.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { AllocationCommand } from './commands.js';
import { isLive } from './model.js';
import type { AllocationReport } from './report.js';

/** Passes over a report that is late, repeated, or about an allocation that is not this node's. */
export function acceptReports(draft: Draft, nodeId: string, reports: readonly AllocationReport[]): void {
  for (const report of reports) {
    const alloc = draft.state.allocations.get(report.allocId);
    if (alloc?.nodeId === nodeId && report.seq > alloc.reportSeq) draft.emit({ type: 'AllocationReported', report });
  }
}

export const allocationDeciders: Deciders<AllocationCommand> = {
  ReportAllocations(draft, { nodes }): Result {
    for (const { nodeId, reports } of nodes) acceptReports(draft, nodeId, reports);
    return DONE;
  },

  StopAllocation(draft, { allocId, skipShutdownDelay }): Result {
    const alloc = draft.state.allocations.get(allocId);
    if (!alloc) return refuse('not-found', 'alloc not found');
    if (!jobOf(draft.state, alloc)) return refuse('conflict', 'the allocation is already stopped: its job was purged');
    // One that has just finished or failed is left to its reschedule policy, so that a late stop repeats no work.
    if (isLive(alloc)) draft.emit({ type: 'AllocationStopped', allocId, reason: 'requested', skipShutdownDelay });
    return { ok: true, evalId: evaluate(draft, jobKey(alloc), { trigger: 'alloc-stop', requested: true }).evalId };
  },
};
