import type { DomainEvent, EventOf } from '../state/events.js';
import type { Rows, TableName } from '../state/state.js';
import type { Scene } from './scene.js';
import type { Subject } from './subjects.js';

/** One sentence of history, and its place among the others. */
export interface Fact {
  readonly summary: string;
  /** Whose history lists it. */
  readonly about: readonly Subject[];
  /** It is the last word on these, until another fact decides them. */
  readonly decides?: readonly Subject[];
  /** Its causes: the last word on each of these, as of its own commit. */
  readonly because?: readonly Subject[];
  /** One more cause: the first word on this. */
  readonly origin?: Subject;
}

/** A function is called later, so it may use rows but not the state. It keeps a burst's many sentences out of memory. */
export type Told = Fact | readonly Fact[] | (() => readonly Fact[]);

export type Teller<Event> = (event: Event, scene: Scene) => Told;

/** What each of a feature's events adds to history. */
export type Tellers<Events extends Pick<DomainEvent, 'type'>> = {
  readonly [Type in Events['type']]: Teller<EventOf<Type>>;
};

/** For an event that concerns no job, node, allocation or pool, or that says nothing new of one. */
export function untold(): readonly Fact[] {
  return [];
}

/** Tells an event of the row that it names. An event about a row that is gone changed nothing. */
export function ofRow<Name extends TableName, Event>(
  table: Name,
  keyOf: (event: NoInfer<Event>) => string,
  tell: (row: Rows[Name], event: NoInfer<Event>, scene: Scene) => Told,
): Teller<Event> {
  return (event, scene) => {
    const row = scene.row(table, keyOf(event));
    return row ? tell(row, event, scene) : [];
  };
}
