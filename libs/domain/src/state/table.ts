import { Files, Grouping, type Cell } from './grouping.js';

export interface RowChange<Name extends string, Row> {
  readonly table: Name;
  readonly key: string;
  /** Undefined for a new row. */
  readonly before: Row | undefined;
  /** Undefined for a removed row. */
  readonly after: Row | undefined;
}

/** Something kept in step with a table, and derived from it alone. */
export interface Lookup<Row> {
  update(key: string, before: Row | undefined, after: Row | undefined): void;
}

/** Rows by key. A row is never changed, only replaced, so a reference to one stays true of its moment. */
export class Table<Name extends string, Row> {
  private readonly cells = new Map<string, Cell<Row>>();
  private readonly lookups: Lookup<Row>[] = [];
  private readonly files: Files<Row>[] = [];

  constructor(
    readonly name: Name,
    readonly keyOf: (row: Row) => string,
    private readonly onChange: (change: RowChange<Name, Row>) => void,
  ) {}

  get size(): number {
    return this.cells.size;
  }

  get(key: string | null): Row | undefined {
    return key === null ? undefined : this.cells.get(key)?.row;
  }

  /** In no particular order: it differs between replicas. */
  all(): Row[] {
    return Array.from(this.cells.values(), ({ row }) => row);
  }

  put(row: Row): void {
    this.change(this.keyOf(row), row);
  }

  remove(key: string): void {
    if (this.cells.has(key)) this.change(key, undefined);
  }

  /** Sets a row without recording a change: for undoing one, or loading a snapshot. */
  restore(key: string, row: Row | undefined): void {
    this.set(key, this.cells.get(key), row);
  }

  keep<Kept extends Lookup<Row>>(lookup: Kept): Kept {
    this.lookups.push(lookup);
    return lookup;
  }

  /** `groupsOf` names the groups that a row is in. */
  groupBy(groupsOf: (row: Row) => readonly string[]): Grouping<Row> {
    return this.keep(new Grouping(groupsOf));
  }

  /** For one group that a row is in for life, which is cheaper to keep. */
  fileUnder(groupOf: (row: Row) => string): Files<Row> {
    const files = new Files(groupOf);
    this.files.push(files);
    return files;
  }

  private change(key: string, after: Row | undefined): void {
    const cell = this.cells.get(key);
    this.onChange({ table: this.name, key, before: cell?.row, after });
    this.set(key, cell, after);
  }

  private set(key: string, cell: Cell<Row> | undefined, row: Row | undefined): void {
    const before = cell?.row;
    if (cell && row !== undefined) {
      cell.row = row;
      for (const file of cell.files) file.rows = undefined;
    } else if (cell) {
      this.cells.delete(key);
      for (const files of this.files) files.remove(cell);
    } else if (row !== undefined) {
      const added: Cell<Row> = { row, files: [] };
      added.files = this.files.map((files) => files.add(added));
      this.cells.set(key, added);
    }
    for (const lookup of this.lookups) lookup.update(key, before, row);
  }
}
