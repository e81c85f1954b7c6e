import type { Allocation, StopReason } from '../allocation/model.js';
import type { Cause, PlacementFailure } from '../evaluation/model.js';
import type { Group } from '../group/group.js';
import { slotsOf, type Slot } from '../group/slots.js';
import type { Draft } from '../state/draft.js';

export interface PassRequest extends Cause {
  /** Someone waits for its evaluation, so one is recorded even if there is nothing to do. */
  readonly requested?: boolean;
  readonly skipShutdownDelay?: boolean;
}

interface Sorted {
  readonly group: Group;
  readonly events: number;
  readonly slots: readonly Slot[];
  readonly restless: readonly Slot[];
}

/** One look at one job, and what it has found so far. */
export class Pass {
  readonly failures: PlacementFailure[] = [];
  /** The pending evaluations of reschedules that are still to come. */
  readonly deferredEvalIds = new Set<string>();
  /** The next time at which the job needs a look even if nothing happens. */
  wakeAtMs: number | null = null;
  readonly firstEvent: number;
  private cached: Sorted | undefined;

  constructor(
    readonly draft: Draft,
    readonly evalId: string,
    readonly request: PassRequest,
  ) {
    this.firstEvent = draft.events.length;
  }

  /** The group's slots as the events so far leave them. */
  slots(group: Group): readonly Slot[] {
    return this.sorted(group).slots;
  }

  /** Those that may need something done. In a large group that is a few, and no step need look at the rest. */
  restlessSlots(group: Group): readonly Slot[] {
    return this.sorted(group).restless;
  }

  /** Does nothing once the commit is full: the next pass finds the same work. */
  stop(alloc: Allocation, reason: StopReason): void {
    if (!this.draft.full) this.stopWithPlacement(alloc, reason);
  }

  /** For a stop that a placement counts on, and so must be in the same commit, full or not. */
  stopWithPlacement(alloc: Allocation, reason: StopReason): void {
    const skipShutdownDelay = this.request.skipShutdownDelay ?? false;
    this.draft.emit({ type: 'AllocationStopped', allocId: alloc.id, reason, skipShutdownDelay });
  }

  wakeAt(timeMs: number): void {
    this.wakeAtMs = Math.min(this.wakeAtMs ?? timeMs, timeMs);
  }

  private sorted(group: Group): Sorted {
    const events = this.draft.events.length;
    if (this.cached?.group !== group || this.cached.events !== events) {
      const slots = slotsOf(group);
      this.cached = { group, events, slots, restless: slots.filter(({ steadyAt }) => steadyAt !== group.version) };
    }
    return this.cached;
  }
}
