import { arePlacedAlike } from '../allocation/placement-run.js';
import { textOfEvent } from './event-text.js';
import type { DomainEvent } from './events.js';
import { applyEvent } from './evolve.js';
import type { Result } from './result.js';
import type { State } from './state.js';

/** All that a decision may know beyond the state. */
export interface Inputs {
  readonly nowMs: number;
  /** A random UUID. */
  readonly newId: () => string;
  /** After an outage of the control plane, no deadline falls due before this, so that nodes can report first. */
  readonly graceUntilMs?: number;
}

export interface Decision {
  readonly result: Result;
  /** Empty for a refusal. */
  readonly events: readonly DomainEvent[];
}

/** Work that can be split stops at this size, and goes on in another commit. It keeps the writer responsive. */
export const COMMIT_TARGET_BYTES = 512 * 1024;

/** Spares encoding each of a group's placements only to size it. */
function isAsLarge(last: DomainEvent | undefined, event: DomainEvent): boolean {
  return (
    last?.type === 'AllocationPlaced' &&
    event.type === 'AllocationPlaced' &&
    arePlacedAlike(last.placement, event.placement)
  );
}

/** A commit in the making. Each event takes effect at once, so later steps see it; all is undone at the end. */
export class Draft {
  events: DomainEvent[] = [];
  index: number;
  nowMs: number;
  readonly newId: () => string;
  private readonly graceUntilMs: number;
  private bytes = 0;
  private lastEventBytes = 0;

  constructor(
    readonly state: State,
    inputs: Inputs,
  ) {
    this.index = state.position.index + 1;
    this.nowMs = Math.max(inputs.nowMs, state.position.timeMs);
    this.newId = inputs.newId;
    this.graceUntilMs = inputs.graceUntilMs ?? 0;
  }

  get full(): boolean {
    return this.bytes >= COMMIT_TARGET_BYTES;
  }

  emit(event: DomainEvent): void {
    applyEvent(this.state, event, { index: this.index, timeMs: this.nowMs });
    if (!isAsLarge(this.events.at(-1), event)) this.lastEventBytes = textOfEvent(event).length;
    this.events.push(event);
    this.bytes += this.lastEventBytes;
  }

  /** For a decision that reads neither the state nor `full` afterwards, and so need not rehearse its events. */
  conclude(events: readonly DomainEvent[]): void {
    this.events = this.events.concat(events);
  }

  /** When a deadline really falls due. */
  dueAt(deadlineMs: number): number {
    return Math.max(deadlineMs, this.graceUntilMs);
  }

  /** For previews, which look several commits ahead. Returns the events of the commit that it ends. */
  nextCommit(): DomainEvent[] {
    const { events } = this;
    this.events = [];
    this.bytes = 0;
    this.index += 1;
    return events;
  }
}

/** Runs `work` on a draft, and leaves the state as it was. */
export function rehearse<T>(state: State, inputs: Inputs, work: (draft: Draft) => T): T {
  return state.tentatively(() => work(new Draft(state, inputs)));
}

export function drafted(state: State, inputs: Inputs, work: (draft: Draft) => Result): Decision {
  return rehearse(state, inputs, (draft) => {
    const result = work(draft);
    return { result, events: result.ok ? draft.events : [] };
  });
}
