import { formatLevelOf, type Applied, type State } from '#libs/domain';
import { registrationChanges } from '../services.js';
import { derivedOf, isStored, LAYOUTS, watchKey, type Bodies, type Lookups, type Table } from '../tables.js';

/** The last state of one row within a batch. */
interface Touched<Name extends Table = Table> {
  readonly table: Name;
  readonly key: string;
  readonly lookups: Lookups;
  readonly row: Bodies[Name];
  readonly changedIndex: number;
  readonly removed: boolean;
}

export interface RowWrite extends Touched {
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
  readonly watchKeys: ReadonlySet<string>;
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
  size = 0;
  /** Of the rows that were touched. */
  readonly watchKeys = new Set<string>();
  /** The newest row under each key. */
  private readonly touched = new Map<Table, Map<string, Touched>>();
  /** Those whose key a later row has taken. They are written too, for their history. */
  private readonly superseded: Touched[] = [];

  constructor(
    readonly from: number,
    private readonly onNewKey?: (watchKey: string) => void,
  ) {
    this.to = from;
  }

  add({ commit, changes }: Applied): void {
    this.to = commit.index;
    for (const change of changes) {
      if (!isStored(change)) continue;
      this.note(change);
      if (change.table === 'allocations') for (const service of registrationChanges(change)) this.note(service);
    }
  }

  /** `state` must be at `to`. */
  seal(state: State): Batch {
    const level = formatLevelOf(state);
    const rows = [this.superseded, ...Array.from(this.touched.values(), (byKey) => [...byKey.values()])]
      .flat()
      .map(({ table, key, lookups, row, changedIndex, removed }): RowWrite => {
        const derived = removed ? null : derivedOf(state, table, row);
        return { table, key, lookups, row, changedIndex, removed, derived, level };
      });
    return { from: this.from, to: this.to, timeMs: state.position.timeMs, rows, watchKeys: this.watchKeys };
  }

  private note({ table, key, before, after }: RowChange): void {
    if (before && before.createIndex !== after?.createIndex) this.put(table, key, before, true);
    if (after) this.put(table, key, after, false);
  }

  private put<Name extends Table>(table: Name, key: string, row: Bodies[Name], removed: boolean): void {
    let byKey = this.touched.get(table);
    if (!byKey) this.touched.set(table, (byKey = new Map<string, Touched>()));
    const known = byKey.get(key);
    const isKnown = known?.row.createIndex === row.createIndex;
    const lookups = isKnown ? known.lookups : LAYOUTS[table].lookups(row);
    byKey.set(key, { table, key, lookups, row, changedIndex: this.to, removed });
    if (isKnown) return;
    if (known) this.superseded.push(known);
    this.size++;
    for (const watched of watchKeysOf(table, key, lookups)) {
      this.watchKeys.add(watched);
      this.onNewKey?.(watched);
    }
  }
}

function watchKeysOf(table: Table, key: string, { name, job, node }: Lookups): string[] {
  const keys = [watchKey(table), watchKey(table, ['key', key])];
  // Only services are listed by name.
  if (table === 'services') keys.push(watchKey(table, ['name', name]));
  if (job !== undefined) keys.push(watchKey(table, ['job', job]));
  if (node !== undefined) keys.push(watchKey(table, ['node', node]));
  return keys;
}
