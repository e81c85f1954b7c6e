import { formatLevelOf, type Applied, type State } from '#libs/domain';
import { registrationChanges } from './services.js';
import { derivedOf, isStored, LAYOUTS, watchKey, type Bodies, type Lookups, type Table } from './tables.js';

/** The last state of one row within a batch. */
interface Touched<Name extends Table = Table> {
  readonly table: Name;
  readonly key: string;
  readonly row: Bodies[Name];
  readonly changedIndex: number;
  readonly removed: boolean;
}

export interface RowWrite extends Touched {
  readonly lookups: Lookups;
  /** Null for a removed row, whose last view would depend on where batches were cut. */
  readonly derived: unknown;
  /** The format level to write it at, since an API of the release before may share the database. */
  readonly level: number;
}

/** What the commits after `from`, up to `to`, did. It turns a database at any index between them into one at `to`. */
export interface Batch {
  readonly from: number;
  readonly to: number;
  /** The time of commit `to`. */
  readonly timeMs: number;
  readonly rows: readonly RowWrite[];
}

interface RowChange {
  readonly table: Table;
  readonly key: string;
  readonly before: Bodies[Table] | undefined;
  readonly after: Bodies[Table] | undefined;
}

/** Gathers consecutive commits. It holds only references, since a row is never changed in place. */
export class Gatherer {
  to: number;
  private readonly touched = new Map<string, Touched>();

  constructor(readonly from: number) {
    this.to = from;
  }

  get size(): number {
    return this.touched.size;
  }

  add({ commit, changes }: Applied): void {
    this.to = commit.index;
    for (const change of changes.filter(isStored)) {
      this.note(change);
      if (change.table === 'allocations') for (const service of registrationChanges(change)) this.note(service);
    }
  }

  /** `state` must be at `to`. */
  seal(state: State): Batch {
    const rows = [...this.touched.values()].map((row) => complete(state, row));
    return { from: this.from, to: this.to, timeMs: state.position.timeMs, rows };
  }

  private note({ table, key, before, after }: RowChange): void {
    const put = (row: Bodies[Table], removed: boolean): void => {
      // With the creation index, so that a later row of the same name leaves the earlier one's history alone.
      this.touched.set(`${table} ${row.createIndex} ${key}`, { table, key, row, changedIndex: this.to, removed });
    };
    if (before && before.createIndex !== after?.createIndex) put(before, true);
    if (after) put(after, false);
  }
}

function complete<Name extends Table>(state: State, touched: Touched<Name>): RowWrite {
  const { lookups } = LAYOUTS[touched.table];
  const derived = touched.removed ? null : derivedOf(state, touched.table, touched.row);
  return { ...touched, lookups: lookups(touched.row), derived, level: formatLevelOf(state) };
}

export function watchKeysOf({ rows }: Batch): Set<string> {
  const keys = new Set<string>();
  for (const { table, key, lookups } of rows) {
    keys.add(watchKey(table)).add(watchKey(table, ['key', key]));
    for (const column of ['name', 'job', 'node'] as const) {
      const value = lookups[column];
      if (value !== undefined) keys.add(watchKey(table, [column, value]));
    }
  }
  return keys;
}
