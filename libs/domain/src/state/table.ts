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
  private readonly rows = new Map<string, Row>();
  private readonly lookups: Lookup<Row>[] = [];

  constructor(
    readonly name: Name,
    readonly keyOf: (row: Row) => string,
    private readonly onChange: (change: RowChange<Name, Row>) => void,
  ) {}

  get size(): number {
    return this.rows.size;
  }

  get(key: string | null): Row | undefined {
    return key === null ? undefined : this.rows.get(key);
  }

  /** In no particular order: it differs between replicas. */
  all(): Row[] {
    return [...this.rows.values()];
  }

  put(row: Row): void {
    this.change(this.keyOf(row), row);
  }

  remove(key: string): void {
    if (this.rows.has(key)) this.change(key, undefined);
  }

  /** Sets a row without recording a change: for undoing one, or loading a snapshot. */
  restore(key: string, row: Row | undefined): void {
    const before = this.rows.get(key);
    if (row === undefined) this.rows.delete(key);
    else this.rows.set(key, row);
    for (const lookup of this.lookups) lookup.update(key, before, row);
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
  fileUnder(groupOf: (row: Row) => string): Grouping<Row> {
    return this.keep(new Grouping((row) => [groupOf(row)], true));
  }

  private change(key: string, after: Row | undefined): void {
    this.onChange({ table: this.name, key, before: this.rows.get(key), after });
    this.restore(key, after);
  }
}

export class Grouping<Row> implements Lookup<Row> {
  private readonly groups = new Map<string, Map<string, Row>>();

  constructor(
    private readonly groupsOf: (row: Row) => readonly string[],
    private readonly forLife = false,
  ) {}

  /** In no particular order. */
  get(group: string): Row[] {
    const members = this.groups.get(group);
    return members ? [...members.values()] : [];
  }

  has(group: string): boolean {
    return this.groups.has(group);
  }

  names(): string[] {
    return [...this.groups.keys()];
  }

  update(key: string, before: Row | undefined, after: Row | undefined): void {
    const joined = after === undefined ? [] : this.groupsOf(after);
    for (const group of before === undefined || (this.forLife && after !== undefined) ? [] : this.groupsOf(before)) {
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
