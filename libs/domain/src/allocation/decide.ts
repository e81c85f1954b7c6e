import { findingsFor } from '../evaluation/record.js';
import { jobOf, versionOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { evaluate } from '../reconcile/job.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import type { DomainEvent } from '../state/events.js';
import { oldestFirst } from '../state/order.js';
import { DONE, refuse, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import type { AllocationCommand } from './commands.js';
import { hasEnded, isLive, type Allocation } from './model.js';
import { unfoldReport, type FoldedReport } from './report-run.js';

/** Passes over a report that is late, repeated, or about an allocation that is not this node's. */
export function reportEvents(
  state: State,
  nodes: readonly { nodeId: string; reports: readonly FoldedReport[] }[],
): DomainEvent[] {
  const events: DomainEvent[] = [];
  const taken = new Map<Allocation, number>();
  for (const { nodeId, reports } of nodes) {
    for (const report of reports.flatMap(unfoldReport)) {
      const alloc = state.allocations.get(report.allocId);
      if (alloc?.nodeId !== nodeId || report.seq <= (taken.get(alloc) ?? alloc.reportSeq)) continue;
      taken.set(alloc, report.seq);
      events.push({ type: 'AllocationReported', report });
    }
  }
  return events;
}

/** Cuts short the `shutdown_delay` of those that were told to stop earlier. */
export function hurry(draft: Draft, allocs: readonly Allocation[]): void {
  for (const alloc of allocs.toSorted(oldestFirst)) {
    if (!alloc.stop || alloc.stop.skipShutdownDelay || hasEnded(alloc) || draft.full) continue;
    draft.emit({ type: 'AllocationStopped', allocId: alloc.id, reason: alloc.stop.reason, skipShutdownDelay: true });
  }
}

/** Its job was purged, so there is nothing to schedule, but the `nomad` CLI waits on an evaluation. */
function recordIdleEvaluation(draft: Draft, alloc: Allocation): string {
  const evaluation = findingsFor(versionOf(draft.state, alloc), draft.newId(), { trigger: 'alloc-stop' });
  draft.emit({ type: 'EvaluationRecorded', evaluation });
  return evaluation.id;
}

export const allocationDeciders: Deciders<AllocationCommand> = {
  ReportAllocations(draft, { nodes }): Result {
    draft.conclude(reportEvents(draft.state, nodes));
    return DONE;
  },

  StopAllocation(draft, { allocId, skipShutdownDelay }): Result {
    const alloc = draft.state.allocations.get(allocId);
    if (!alloc) return refuse('not-found', 'alloc not found');
    if (skipShutdownDelay) hurry(draft, [alloc]);
    if (!jobOf(draft.state, alloc)) return { ok: true, evalId: recordIdleEvaluation(draft, alloc) };
    // One that has just finished or failed is left to its reschedule policy, so that a late stop repeats no work.
    if (isLive(alloc)) draft.emit({ type: 'AllocationStopped', allocId, reason: 'requested', skipShutdownDelay });
    return { ok: true, evalId: evaluate(draft, jobKey(alloc), { trigger: 'alloc-stop', requested: true }).evalId };
  },
};
