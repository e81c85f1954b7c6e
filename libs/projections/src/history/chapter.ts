import { entriesOf, formatLevelOf, Scene, WRITE_TYPES } from '#libs/domain';
import type { Applied, HistoryEntry, KeptTable, Rows, State } from '#libs/domain';
import { registrationChanges } from '../services.js';
import { derivedOf, type Bodies } from '../tables.js';

export type RevisedTable = KeptTable | 'services';

/** A row as one commit left it. */
export interface Revision<Name extends RevisedTable = RevisedTable> {
  readonly table: Name;
  readonly key: string;
  readonly row: Bodies[Name];
  readonly derived: unknown;
  readonly removed: boolean;
  /** The type of its event in the stream, if it has one. */
  readonly write: string | null;
}

/** All that history keeps of one commit. It holds only references to rows. */
export interface Chapter {
  readonly index: number;
  readonly timeMs: number;
  readonly actor: string;
  readonly cause: string;
  readonly level: number;
  readonly entries: () => readonly HistoryEntry[];
  readonly revisions: readonly Revision[];
}

const KEPT_TABLES = Object.keys(WRITE_TYPES) as KeptTable[];

function revise<Name extends KeptTable>(scene: Scene, table: Name): Revision[] {
  return [...scene.changed(table)].map(([key, change]) => {
    const row: Rows[KeptTable] = change.last;
    const removed = change.after === undefined;
    const derived = removed ? null : derivedOf<KeptTable>(scene.state, table, row);
    return { table, key, row, derived, removed, write: WRITE_TYPES[table](change, scene) };
  });
}

function reviseServices(scene: Scene): Revision[] {
  return [...scene.changed('allocations').values()].flatMap(registrationChanges).flatMap(({ key, before, after }) => {
    const row = after ?? before;
    const write = after ? 'ServiceRegistration' : 'ServiceDeregistration';
    return row ? { table: 'services', key, row, derived: null, removed: !after, write } : [];
  });
}

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

/** `state` must stand right after the commit, so that a chapter does not depend on how commits were batched. */
export function chapterOf(state: State, applied: Applied): Chapter {
  const scene = new Scene(state, applied);
  const { index, time: timeMs, actor, cause } = applied.commit;
  const revisions = [...KEPT_TABLES.flatMap((table) => revise(scene, table)), ...reviseServices(scene)];
  return { index, timeMs, actor, cause, level: formatLevelOf(state), entries: once(entriesOf(scene)), revisions };
}
