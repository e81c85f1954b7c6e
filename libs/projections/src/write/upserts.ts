import { arrayOf, type ElementType, type Value } from '../database/arrays.js';
import type { Prepared } from '../database/database.js';
import type { RowWrite } from './batch.js';
import { encodeBody, encodeDerived } from '../codec.js';
import { column, LAYOUTS, type Table } from '../tables.js';

/** A socket usually takes a statement of this size whole, so the database can begin while the next is encoded. */
const MAX_STATEMENT_ROWS = 300;
const MAX_STATEMENT_CHARACTERS = 4 * 1024 * 1024;

/** Only statements for these are prepared, which bounds their number. */
const BUSY_TABLES: readonly Table[] = ['nodes', 'jobs', 'jobVersions', 'allocations', 'evaluations', 'deployments'];

const optional = (text: string | undefined): Value => (text === undefined ? null : column(text));

export const COLUMNS: readonly (readonly [name: string, type: ElementType, valueOf: (write: RowWrite) => Value])[] = [
  ['key', 'text', ({ key }) => column(key)],
  ['create_index', 'bigint', ({ row }) => row.createIndex],
  ['changed_index', 'bigint', ({ changedIndex }) => changedIndex],
  ['removed_index', 'bigint', ({ removed, changedIndex }) => (removed ? changedIndex : null)],
  ['name', 'text', ({ lookups }) => column(lookups.name)],
  ['sort_key', 'text', ({ lookups }) => column(lookups.sortKey)],
  ['namespace', 'text', ({ lookups }) => optional(lookups.namespace)],
  ['job', 'text', ({ lookups }) => optional(lookups.job)],
  ['node', 'text', ({ lookups }) => optional(lookups.node)],
  ['body', 'text', ({ table, row, level }) => encodeBody(table, row, level)],
  ['derived', 'text', ({ table, derived, level }) => encodeDerived(table, derived, level)],
];

const NAMES = COLUMNS.map(([name]) => name).join(', ');

/** Rows of any tables, for one statement. */
export class Upserts {
  private readonly columnsByTable = new Map<Table, Value[][]>();
  private rows = 0;
  private characters = 0;

  get isFull(): boolean {
    return this.rows >= MAX_STATEMENT_ROWS || this.characters >= MAX_STATEMENT_CHARACTERS;
  }

  add(write: RowWrite): void {
    const columns = this.columnsByTable.get(write.table) ?? COLUMNS.map((): Value[] => []);
    this.columnsByTable.set(write.table, columns);
    COLUMNS.forEach(([, , valueOf], at) => {
      const value = valueOf(write);
      columns[at]?.push(value);
      if (typeof value === 'string') this.characters += value.length;
    });
    this.rows++;
  }

  /** A statement that writes the rows if `guard` yields one, and returns what that yields. */
  after(guard: Prepared, guardParameters: readonly Value[]): [statement: string | Prepared, parameters: unknown[]] {
    const parameters: unknown[] = [...guardParameters];
    const tables = [...this.columnsByTable.keys()].sort();
    const inserts = tables.map((table) => {
      const columns = this.columnsByTable.get(table) ?? [];
      const arrays = COLUMNS.map(([, type], at) => `$${parameters.push(arrayOf(type, columns[at] ?? []))}::${type}[]`);
      const { sqlName } = LAYOUTS[table];
      return `, into_${sqlName} AS (
        INSERT INTO ${sqlName} (${NAMES}) SELECT * FROM unnest(${arrays.join(', ')}) WHERE EXISTS (SELECT FROM guard)
        ON CONFLICT (key, create_index) DO UPDATE SET
          changed_index = excluded.changed_index, removed_index = excluded.removed_index,
          body = excluded.body, derived = excluded.derived)`;
    });
    const text = `WITH guard AS (${guard.text})${inserts.join('')} SELECT * FROM guard`;
    const places = tables.map((table) => BUSY_TABLES.indexOf(table));
    return [places.includes(-1) ? text : { name: `${guard.name}_${places.join('')}`, text }, parameters];
  }
}

/** At least one, also for no rows. */
export function* upsertsOf(writes: readonly RowWrite[]): Iterable<Upserts> {
  let upserts = new Upserts();
  for (const write of writes) {
    if (upserts.isFull) {
      yield upserts;
      upserts = new Upserts();
    }
    upserts.add(write);
  }
  yield upserts;
}
