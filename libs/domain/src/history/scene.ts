import type { Applied } from '../log/follow.js';
import type { Commit } from '../log/records.js';
import type { DomainEvent, EventOf } from '../state/events.js';
import type { Rows, State, TableName, Tables } from '../state/state.js';

/** All that one commit did to one row. */
export interface NetChange<Row> {
  readonly before: Row | undefined;
  readonly after: Row | undefined;
  /** `after`, or the row as it was when it was removed. */
  readonly last: Row;
}

const NO_CHANGES: ReadonlyMap<string, never> = new Map<string, never>();

/** One commit and the state right after it: all that history may know, so that a replay tells the same story. */
export class Scene {
  readonly commit: Commit;
  private readonly changes = new Map<TableName, Map<string, NetChange<unknown>>>();
  private readonly events = new Map<string, DomainEvent[]>();

  constructor(
    readonly state: State,
    { commit, changes }: Applied,
  ) {
    this.commit = commit;
    for (const { table, key, before, after } of changes) {
      const rows = this.changes.get(table) ?? new Map<string, NetChange<unknown>>();
      const earlier = rows.get(key);
      this.changes.set(
        table,
        rows.set(key, { before: earlier ? earlier.before : before, after, last: after ?? before }),
      );
    }
    for (const event of commit.events) {
      const ofType = this.events.get(event.type);
      if (ofType) ofType.push(event);
      else this.events.set(event.type, [event]);
    }
  }

  /** By key, in the order in which the commit first touched them. */
  changed<Name extends TableName>(table: Name): ReadonlyMap<string, NetChange<Rows[Name]>> {
    return (this.changes.get(table) ?? NO_CHANGES) as ReadonlyMap<string, NetChange<Rows[Name]>>;
  }

  /** The row after the commit, or as it was when the commit removed it. */
  row<Name extends TableName>(table: Name, key: string | null): Rows[Name] | undefined {
    const tables: Tables = this.state;
    return key === null ? undefined : (tables[table].get(key) ?? this.changed(table).get(key)?.last);
  }

  before<Name extends TableName>(table: Name, key: string): Rows[Name] | undefined {
    const change = this.changed(table).get(key);
    return change ? change.before : this.row(table, key);
  }

  eventsOf<Type extends DomainEvent['type']>(type: Type): readonly EventOf<Type>[] {
    return (this.events.get(type) ?? []) as EventOf<Type>[];
  }
}
