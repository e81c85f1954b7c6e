/** Where a table keeps a row, for as long as the row lives. */
export interface Cell<Row> {
  row: Row;
  files: readonly File<Row>[];
}

interface File<Row> {
  readonly cells: Set<Cell<Row>>;
  /** Dropped whenever one of them changes. */
  rows: readonly Row[] | undefined;
}

const NONE: readonly never[] = Object.freeze([]);

/** Rows by a name that each has for life. Replacing a row costs no look-up here. */
export class Files<Row> {
  private readonly files = new Map<string, File<Row>>();

  constructor(private readonly nameOf: (row: Row) => string) {}

  /** In no particular order. */
  get(name: string): Row[] {
    return this.view(name).slice();
  }

  /** The very same array until one of the rows changes, so that what is derived from it can be kept beside it. */
  view(name: string): readonly Row[] {
    const file = this.files.get(name);
    if (!file) return NONE;
    if (file.rows) return file.rows;
    const rows: Row[] = [];
    for (const { row } of file.cells) rows.push(row);
    return (file.rows = rows);
  }

  has(name: string): boolean {
    return this.files.has(name);
  }

  count(name: string): number {
    return this.files.get(name)?.cells.size ?? 0;
  }

  some(name: string, matches: (row: Row) => boolean): boolean {
    for (const { row } of this.files.get(name)?.cells ?? NONE) if (matches(row)) return true;
    return false;
  }

  names(): string[] {
    return [...this.files.keys()];
  }

  add(cell: Cell<Row>): File<Row> {
    const name = this.nameOf(cell.row);
    let file = this.files.get(name);
    if (!file) this.files.set(name, (file = { cells: new Set(), rows: undefined }));
    file.cells.add(cell);
    file.rows = undefined;
    return file;
  }

  remove(cell: Cell<Row>): void {
    const name = this.nameOf(cell.row);
    const file = this.files.get(name);
    if (!file?.cells.delete(cell)) return;
    file.rows = undefined;
    if (file.cells.size === 0) this.files.delete(name);
  }
}

/** Rows by the groups that they are in at present. */
export class Grouping<Row> {
  private readonly groups = new Map<string, Map<string, Row>>();

  constructor(private readonly groupsOf: (row: Row) => readonly string[]) {}

  /** In no particular order. */
  get(group: string): Row[] {
    const members = this.groups.get(group);
    return members ? [...members.values()] : [];
  }

  has(group: string): boolean {
    return this.groups.has(group);
  }

  count(group: string): number {
    return this.groups.get(group)?.size ?? 0;
  }

  names(): string[] {
    return [...this.groups.keys()];
  }

  update(key: string, before: Row | undefined, after: Row | undefined): void {
    const joined = after === undefined ? [] : this.groupsOf(after);
    for (const group of before === undefined ? [] : this.groupsOf(before)) {
      const members = this.groups.get(group);
      if (!joined.includes(group) && members?.delete(key) && members.size === 0) this.groups.delete(group);
    }
    if (after === undefined) return;
    for (const group of joined) {
      const members = this.groups.get(group);
      if (members) members.set(key, after);
      else this.groups.set(group, new Map([[key, after]]));
    }
  }
}
