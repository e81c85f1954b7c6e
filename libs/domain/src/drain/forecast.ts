import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { priorityOf } from '../job/lookup.js';
import { groupKey, jobKey } from '../job/model.js';
import { runsToCompletion } from '../jobspec/index.js';
import { affectedJobs } from '../reconcile/affected.js';
import { evaluate } from '../reconcile/job.js';
import type { Draft } from '../state/draft.js';
import type { Change } from '../state/state.js';
import { nextDrainDeadline, possibleSteps, takeSteps } from './steps.js';

/** A round moves at least one copy or ends the forecast. It holds up its API instance, so it is bounded. */
const MAX_ROUNDS = 2000;

export function serves(alloc: Allocation): boolean {
  return isLive(alloc) && alloc.status === 'running' && alloc.serving;
}

/** Plays the drainer, the scheduler and well-behaved nodes forward on a draft, until nothing more happens. */
export class Forecast {
  /** The groups that had a copy serving and, at some moment, had none. */
  readonly outages = new Set<string>();
  /** False if it stopped at its limit. */
  finished = false;
  private readonly watched: Set<string>;
  private readonly jobKeys: Set<string>;
  private changes: Change[] = [];

  constructor(
    private readonly draft: Draft,
    subjects: readonly Allocation[],
  ) {
    this.jobKeys = new Set(subjects.map(jobKey));
    const groups = new Set(subjects.map((alloc) => groupKey(alloc, alloc.group)));
    this.watched = new Set([...groups].filter((key) => this.isUp(key)));
  }

  run(): void {
    const { draft } = this;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const progress = [this.drain(), this.schedule(), this.answerAsNodes(), this.schedule()];
      if (progress.includes(true)) continue;
      const deadlineMs = nextDrainDeadline(draft.state, draft.nowMs);
      this.finished = deadlineMs === null;
      if (deadlineMs === null) return;
      draft.nowMs = deadlineMs;
    }
  }

  private isUp(key: string): boolean {
    return this.draft.state.allocationsByGroup.get(key).some(serves);
  }

  private commit(work: () => unknown): boolean {
    this.draft.nextCommit();
    const changes = this.draft.state.track(work);
    this.changes = this.changes.concat(changes);
    return changes.length > 0;
  }

  private drain(): boolean {
    return this.commit(() => takeSteps(this.draft, possibleSteps(this.draft.state)));
  }

  private schedule(): boolean {
    const { state } = this.draft;
    const marked = [...affectedJobs(state, this.changes)];
    this.changes = [];
    let progress = false;
    for (const [key, cause] of marked.sort(([a], [b]) => priorityOf(state, b) - priorityOf(state, a))) {
      this.jobKeys.add(key);
      if (this.commit(() => evaluate(this.draft, key, cause))) progress = true;
    }
    for (const key of this.watched) if (!this.isUp(key)) this.outages.add(key);
    return progress;
  }

  private answerAsNodes(): boolean {
    const { state } = this.draft;
    const allocs = [...this.jobKeys].flatMap((key) => state.allocationsByJob.get(key));
    return this.commit(() => {
      for (const alloc of allocs) {
        if (hasEnded(alloc) || alloc.status === 'unknown' || alloc.waitsFor.length > 0) continue;
        const holdsDrain = runsToCompletion(alloc.jobType) && state.nodes.get(alloc.nodeId)?.drain;
        if (alloc.stop || holdsDrain) this.report(alloc, 'complete');
        // A copy that is sick now is taken to stay sick.
        else if (!runsToCompletion(alloc.jobType) && alloc.health === null) this.report(alloc, 'running');
      }
    });
  }

  private report(alloc: Allocation, status: 'running' | 'complete'): void {
    const { id: allocId, reportSeq, healthRound: round, tasks, services } = alloc;
    const state = { status, description: '', serving: status === 'running', health: { round, healthy: true } };
    const passing = services.map((service) => ({ ...service, passing: true }));
    this.draft.emit({
      type: 'AllocationReported',
      report: { allocId, seq: reportSeq + 1, ...state, tasks, services: passing },
    });
  }
}
