import { decodeDerived, decodeWholeBody } from '../codec.js';
import type { Sql } from '../database/database.js';
import { column, LAYOUTS, watchKey, type Bodies, type Derived, type Scope, type Table } from '../tables.js';
import type { Found, KeptRows } from './kept-rows.js';

export interface Entry<Name extends Table> {
  readonly row: Bodies[Name];
  readonly derived: Derived<Name>;
  /** The commit that last changed it. */
  readonly index: number;
  /** Where a list that starts with this entry starts. */
  readonly cursor: string;
}

export interface Selection {
  /** Without one, any change to the table counts as a change to the list. */
  readonly scope?: Scope;
  readonly namespace?: string;
  readonly prefix?: string;
  /** The cursor of the first entry. */
  readonly from?: string;
  readonly reverse?: boolean;
}

interface Stored {
  body: string;
  derived: string | null;
  changed_index: string;
  removed_index: string | null;
  sort_key: string;
}

const STORED = 'body, derived, changed_index, removed_index, sort_key';
/** Bounds what one statement returns. */
const MAX_CHUNK_ROWS = 2000;

function entryOf<Name extends Table>(table: Name, stored: Stored): Entry<Name> {
  return {
    row: decodeWholeBody(table, stored.body),
    derived: decodeDerived(table, stored.derived),
    index: Number(stored.changed_index),
    cursor: stored.sort_key,
  };
}

interface Latest {
  latest_index: string | null;
}

/** The scope's value is the first parameter. */
function selectLatest(table: Table, scope: Scope | undefined): string {
  const latest = `SELECT max(changed_index) AS latest_index FROM ${LAYOUTS[table].sqlName}`;
  if (!scope) return latest;
  // Current and removed rows have an index each.
  const among = (which: string): string => `(${latest} WHERE ${scope[0]} = $1 AND removed_index IS ${which})`;
  return `SELECT greatest(${among('NULL')}, ${among('NOT NULL')}) AS latest_index`;
}

/** Reads the tables at one moment, and notes what was read: that gives the answer its index, and a block its keys. */
export class Reader {
  protected lastChange = 1;
  readonly watchKeys = new Set<string>();
  /** Of the rows that were only referred to. A change to one wakes nobody, but outdates the answer. */
  readonly referencedKeys = new Set<string>();

  constructor(
    protected readonly sql: Sql,
    private readonly kept?: KeptRows,
  ) {}

  /** The last change to anything that was read. Never 0, which clients take for "do not block". */
  get index(): number {
    return this.lastChange;
  }

  async get<Name extends Table>(table: Name, key: string): Promise<Entry<Name> | undefined> {
    const found = this.kept?.get(table, key) ?? (await this.fetch(table, key));
    this.note(watchKey(table, ['key', key]), found?.entry.index);
    return found?.isRemoved ? undefined : found?.entry;
  }

  /** Rows that others refer to, removed or not, by key. They do not count towards the index, and are not watched. */
  async referenced<Name extends Table>(table: Name, keys: readonly string[]): Promise<Map<string, Entry<Name>>> {
    const entries = new Map<string, Entry<Name>>();
    const missing = new Map<string, string>();
    for (const key of new Set(keys)) {
      this.referencedKeys.add(watchKey(table, ['key', key]));
      const found = this.kept?.get(table, key);
      if (found) entries.set(key, found.entry);
      else missing.set(column(key), key);
    }
    if (missing.size === 0) return entries;
    const rows = await this.sql<Stored & { key: string }>(
      `SELECT DISTINCT ON (key) key, ${STORED} FROM ${LAYOUTS[table].sqlName}
       WHERE key = ANY($1) ORDER BY key, create_index DESC`,
      [[...missing.keys()]],
    );
    for (const stored of rows) {
      const key = missing.get(stored.key) ?? stored.key;
      entries.set(key, this.take(table, key, stored).entry);
    }
    return entries;
  }

  /** Makes the answer depend on these rows without reading them. Removed rows count, so a removal raises the index. */
  async dependOn(table: Table, scope?: Scope): Promise<void> {
    const [latest] = await this.sql<Latest>(selectLatest(table, scope), scope ? [column(scope[1])] : []);
    this.note(watchKey(table, scope), latest?.latest_index);
  }

  async list<Name extends Table>(table: Name, selection: Selection = {}): Promise<Entry<Name>[]> {
    const entries: Entry<Name>[] = [];
    for await (const chunk of this.scan(table, selection)) entries.push(...chunk);
    return entries;
  }

  /** The current rows in the table's order, a chunk at a time. `expected` is how many the caller probably wants. */
  async *scan<Name extends Table>(
    table: Name,
    { scope, namespace, prefix, from, reverse = false }: Selection,
    expected = MAX_CHUNK_ROWS,
  ): AsyncIterable<Entry<Name>[]> {
    let limit = Math.min(expected, MAX_CHUNK_ROWS);
    let after: string | undefined;
    const beyond = reverse ? '<' : '>';
    for (;;) {
      const parameters: string[] = [];
      const bind = (value: string): string => `$${parameters.push(value)}`;
      const conditions = ['removed_index IS NULL'];
      if (scope) conditions.push(`${scope[0]} = ${bind(column(scope[1]))}`);
      if (namespace !== undefined) conditions.push(`namespace = ${bind(column(namespace))}`);
      if (prefix)
        conditions.push(`starts_with(${LAYOUTS[table].isNamedByKey ? 'key' : 'name'}, ${bind(column(prefix))})`);
      if (after !== undefined) conditions.push(`sort_key ${beyond} ${bind(after)}`);
      else if (from !== undefined) conditions.push(`sort_key ${beyond}= ${bind(from)}`);
      const rows = await this.sql<Stored & Latest>(
        `SELECT ${STORED}, (${selectLatest(table, scope)}) FROM ${LAYOUTS[table].sqlName} WHERE ${conditions.join(' AND ')}
         ORDER BY sort_key ${reverse ? 'DESC' : 'ASC'} LIMIT ${limit}`,
        parameters,
      );
      if (rows[0]) this.note(watchKey(table, scope), rows[0].latest_index);
      else await this.dependOn(table, scope);
      yield rows.map((stored) => entryOf(table, stored));
      if (rows.length < limit) return;
      after = rows.at(-1)?.sort_key;
      limit = MAX_CHUNK_ROWS;
    }
  }

  private async fetch<Name extends Table>(table: Name, key: string): Promise<Found<Name> | undefined> {
    const [stored] = await this.sql<Stored>(
      `SELECT ${STORED} FROM ${LAYOUTS[table].sqlName} WHERE key = $1 ORDER BY create_index DESC LIMIT 1`,
      [column(key)],
    );
    return stored && this.take(table, key, stored);
  }

  private take<Name extends Table>(table: Name, key: string, stored: Stored): Found<Name> {
    const found = { entry: entryOf(table, stored), isRemoved: stored.removed_index !== null };
    this.kept?.keep(table, key, found, stored.body.length);
    return found;
  }

  private note(key: string, index: number | string | null | undefined): void {
    this.watchKeys.add(key);
    this.lastChange = Math.max(this.lastChange, Number(index ?? 0));
  }
}
