import type { Allocation } from '../allocation/model.js';
import { jobKey } from '../job/model.js';
import type { Change } from '../state/state.js';

/**
 * The services none of whose copies could move at the last look. That stays so until the service changes, a node or the
 * fleet does, or a deadline comes, so a look at a large drain costs only what has changed.
 */
export class StalledServices {
  private readonly keys = new Set<string>();
  private untilMs = Infinity;

  observe(changes: readonly Change[]): void {
    for (const { before, after } of this.keys.size > 0 ? changes : []) {
      const row = after ?? before;
      if (row && 'jobId' in row && 'namespace' in row) this.keys.delete(jobKey(row));
      else this.keys.clear();
    }
  }

  holds(alloc: Allocation, nowMs: number): boolean {
    return nowMs < this.untilMs && alloc.jobType === 'service' && this.keys.has(jobKey(alloc));
  }

  /** After a look that judged every copy on a draining node that was not held. */
  note(judged: readonly Allocation[], moved: ReadonlySet<string>, nextDeadlineMs: number | null): void {
    for (const alloc of judged) this.keys.add(jobKey(alloc));
    for (const alloc of judged) if (moved.has(alloc.id)) this.keys.delete(jobKey(alloc));
    this.untilMs = nextDeadlineMs ?? Infinity;
  }

  forget(): void {
    this.keys.clear();
  }
}
