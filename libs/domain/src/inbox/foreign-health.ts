import { assignmentOf } from '../allocation/assignment.js';
import { isLive, type Allocation } from '../allocation/model.js';
import { drafted, type Decision, type Draft, type Inputs } from '../state/draft.js';
import { byId } from '../state/order.js';
import { DONE } from '../state/result.js';
import type { State } from '../state/state.js';
import { judgeHealth, type HealthProgress } from '../task/health.js';
import { lastReportedStatus } from './foreign-report.js';

function unproven(state: State): Allocation[] {
  return state.foreignNodesByStatus
    .get('ready')
    .flatMap(({ id }) => state.allocationsByNode.get(id))
    .filter((alloc) => isLive(alloc) && alloc.health?.healthy !== true)
    .sort(byId);
}

/**
 * Gives the verdicts that foreign nodes leave out, by the rule that agents follow, so that no deployment or drain waits
 * for ever. Only the verdicts enter the log: a new writer starts each watch afresh, which delays it and no more.
 */
export class ForeignHealth {
  private watches = new Map<string, HealthProgress | null>();

  judge(state: State, inputs: Inputs): Decision {
    return drafted(state, inputs, (draft) => {
      this.watches = new Map(unproven(state).map((alloc) => [alloc.id, this.watch(draft, alloc)]));
      return DONE;
    });
  }

  private watch(draft: Draft, alloc: Allocation): HealthProgress | null {
    const { id: allocId, description, serving, tasks, services, healthRound: round } = alloc;
    const before = this.watches.get(allocId) ?? null;
    if (draft.full) return before;
    const rule = assignmentOf(draft.state, alloc)?.healthWatch ?? null;
    const after = judgeHealth(rule, before, { serving, failed: false, nowMs: draft.nowMs });
    const healthy = after?.healthy ?? null;
    const isNews = healthy ? after !== before : alloc.health === null;
    if (healthy !== null && isNews) {
      const seen = { allocId, status: lastReportedStatus(alloc), description, serving, tasks, services };
      draft.emit({
        type: 'AllocationReported',
        report: { ...seen, seq: alloc.reportSeq + 1, health: { round, healthy } },
      });
    }
    return after;
  }
}
