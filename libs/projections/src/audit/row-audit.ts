import { DecodeError, firstDifference, type Applied, type State } from '#libs/domain';
import { Gatherer, type RowWrite } from '../write/batch.js';
import { decodeBody, decodeDerived } from '../codec.js';
import type { Database } from '../database/database.js';
import type { Mark } from '../write/divergence.js';
import { readPosition } from '../write/store.js';
import { column, LAYOUTS, type Table } from '../tables.js';
import { COLUMNS } from '../write/upserts.js';

/** Rows a statement. No transaction is longer than that, so the projector and reads go on. */
const CHUNK_ROWS = 500;

interface Stored extends Record<string, string | null> {
  key: string;
  create_index: string;
  changed_index: string;
}

function nameOf(table: Table, key: string, createIndex: string | number): string {
  return `${table} "${key}" (created at ${createIndex})`;
}

function meaningOf(table: Table, name: string, text: string | null): unknown {
  if (name === 'derived') return decodeDerived(table, text);
  return name === 'body' && text !== null ? decodeBody(table, text) : text;
}

function differenceOf(write: RowWrite, stored: Stored): string | null {
  for (const [name, , valueOf] of COLUMNS) {
    const expected = valueOf(write)?.toString() ?? null;
    const found = stored[name] ?? null;
    if (expected === found) continue;
    try {
      // Texts that differ may mean the same, as when one is of an older version.
      const difference = firstDifference(
        meaningOf(write.table, name, expected),
        meaningOf(write.table, name, found),
        name,
      );
      if (difference) return difference;
    } catch (error) {
      if (error instanceof DecodeError) return `${name} cannot be read: ${error.message}`;
      throw error;
    }
  }
  return null;
}

/** Compares a database with what a replay would write, up to where the database stood when the audit began. */
export class RowAudit {
  /** Every row that the replay has written, and what is wrong with it. Its latest write has the last word. */
  private readonly findings = new Map<string, string | null>();
  private gatherer = new Gatherer(0);

  constructor(
    private readonly database: Database,
    private readonly position: Mark,
  ) {}

  get size(): number {
    return this.findings.size;
  }

  async take(applied: Applied, state: State): Promise<void> {
    const { index } = applied.commit;
    if (index > this.position.index) return;
    this.gatherer.add(applied);
    if (index < this.position.index && this.gatherer.size < CHUNK_ROWS) return;
    const { rows } = this.gatherer.seal(state);
    this.gatherer = new Gatherer(index);
    for (const table of new Set(rows.map((row) => row.table))) {
      await this.compare(
        table,
        rows.filter((row) => row.table === table),
      );
    }
  }

  async finish(limit: number): Promise<string[]> {
    const differences = [...this.findings].flatMap(([name, finding]) => (finding ? [`${name}: ${finding}`] : []));
    for (const table of Object.keys(LAYOUTS) as Table[]) {
      for await (const name of this.strangersIn(table)) {
        if (differences.push(`${name}: the log has no such row`) >= limit) break;
      }
    }
    return differences.slice(0, limit);
  }

  private async compare(table: Table, writes: readonly RowWrite[]): Promise<void> {
    const { rows, isNewer } = await this.read(
      `SELECT * FROM ${LAYOUTS[table].sqlName} WHERE (key, create_index) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))`,
      [writes.map(({ key }) => column(key)), writes.map(({ row }) => row.createIndex)],
    );
    const byName = new Map(rows.map((stored) => [nameOf(table, stored.key, stored.create_index), stored]));
    for (const write of writes) {
      const name = nameOf(table, column(write.key), write.row.createIndex);
      const stored = byName.get(name);
      this.findings.set(name, !stored ? 'it is missing' : isNewer(stored) ? null : differenceOf(write, stored));
    }
  }

  private async *strangersIn(table: Table): AsyncIterable<string> {
    for (let last: Stored | undefined, more = true; more;) {
      const { rows, isNewer } = await this.read(
        `SELECT key, create_index, changed_index FROM ${LAYOUTS[table].sqlName}
         ${last ? 'WHERE (key, create_index) > ($1, $2)' : ''} ORDER BY key, create_index LIMIT ${CHUNK_ROWS}`,
        last ? [last.key, last.create_index] : [],
      );
      for (const stored of rows) {
        const name = nameOf(table, stored.key, stored.create_index);
        if (!this.findings.has(name) && !isNewer(stored)) yield name;
      }
      [last, more] = [rows.at(-1), rows.length === CHUNK_ROWS];
    }
  }

  /** A row is newer if the projector has written it since the audit began. */
  private read(
    statement: string,
    parameters: unknown[],
  ): Promise<{ rows: Stored[]; isNewer: (row: Stored) => boolean }> {
    return this.database.transaction('read', async (sql) => {
      const now = (await readPosition(sql))?.index ?? 0;
      return {
        rows: await sql<Stored>(statement, parameters),
        isNewer: ({ changed_index: changed }) => Number(changed) > this.position.index && Number(changed) <= now,
      };
    });
  }
}
