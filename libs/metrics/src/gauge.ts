/** A level that is worked out when it is scraped, so that nothing is paid in between. */
export interface Gauge {
  readonly name: string;
  readonly help: string;
  /** Its values must come from a short list, never from users' names. */
  readonly label?: string;
  /** A number, or one for each value of the label. */
  read(): Level | Promise<Level>;
  /** Stands in if `read` fails, is late or gives nothing. Without it, the gauge then has no sample. */
  readonly otherwise?: number;
}

export type Level = number | ReadonlyMap<string, number> | undefined;

/** Every one of `kinds` gets a count, so that a series does not vanish at zero. */
export function countBy<Row, Kind extends string>(
  rows: readonly Row[],
  kinds: readonly Kind[],
  kindOf: (row: Row) => Kind,
): Map<Kind, number> {
  const counts = new Map(kinds.map((kind) => [kind, 0]));
  for (const row of rows) counts.set(kindOf(row), (counts.get(kindOf(row)) ?? 0) + 1);
  return counts;
}
