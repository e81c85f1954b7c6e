import type { GatewayMessage } from '#libs/client';
import { assignmentOf, versionOf, type Assignment, type State } from '#libs/domain';

/** A node needs no echo of its own reports. */
function saysTheSame(a: Assignment, b: Assignment): boolean {
  return a.desired === b.desired && JSON.stringify({ ...a, reportSeq: b.reportSeq }) === JSON.stringify(b);
}

/** Remembers what one connection has been told of its node's allocations, so that it is told only what is new. */
export class AssignmentFeed {
  private readonly told = new Map<string, Assignment>();
  /** The job versions that the agent holds, with the number of assignments that name each. */
  private readonly versionUses = new Map<string, number>();

  constructor(
    private readonly state: State,
    private readonly nodeId: string,
  ) {}

  everything(): GatewayMessage[] {
    const allocIds = this.state.allocationsByNode.get(this.nodeId).map((alloc) => alloc.id);
    return this.messagesFor(allocIds, true);
  }

  changesTo(allocIds: Iterable<string>): GatewayMessage[] {
    return this.messagesFor(allocIds, false);
  }

  private messagesFor(allocIds: Iterable<string>, full: boolean): GatewayMessage[] {
    const versions: GatewayMessage[] = [];
    const assignments: Assignment[] = [];
    const removedIds: string[] = [];
    const replaced: Assignment[] = [];
    for (const allocId of allocIds) {
      const alloc = this.state.allocations.get(allocId);
      const assignment = alloc && assignmentOf(this.state, alloc);
      const before = this.told.get(allocId);
      if (assignment) {
        if (before && saysTheSame(before, assignment)) continue;
        const key = assignment.jobVersionKey;
        const uses = this.versionUses.get(key) ?? 0;
        if (uses === 0) versions.push({ type: 'JobVersion', key, job: versionOf(this.state, alloc).job });
        this.versionUses.set(key, uses + 1);
        this.told.set(allocId, assignment);
        assignments.push(assignment);
      } else if (this.told.delete(allocId)) {
        removedIds.push(allocId);
      }
      if (before) replaced.push(before);
    }
    if (!full && assignments.length + removedIds.length === 0) return [];

    const releasedKeys = replaced.map((told) => told.jobVersionKey).filter((key) => this.release(key));
    const { logId, index } = this.state.position;
    const mark = { logId: logId ?? '', index };
    return [...versions, { type: 'Assignments', mark, full, assignments, removedIds, releasedKeys }];
  }

  /** Whether that was the version's last use. */
  private release(key: string): boolean {
    const uses = (this.versionUses.get(key) ?? 1) - 1;
    if (uses > 0) this.versionUses.set(key, uses);
    else this.versionUses.delete(key);
    return uses === 0;
  }
}
