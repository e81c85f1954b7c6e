/** An object in Nomad's JSON shape. */
export type Wire = Record<string, unknown>;

/** The year 2255. A node's clock may report later, and a client's 64 bits would overflow. */
const MAX_WIRE_MS = 9e12;

/** For times and durations. Past 2^53, but a whole number of milliseconds still prints exactly. */
export function nanoseconds(ms: number): number {
  return Math.min(Math.round(ms), MAX_WIRE_MS) * 1e6;
}

export function rfc3339(ms: number | null): string | null {
  return ms === null ? null : new Date(Math.min(ms, MAX_WIRE_MS)).toISOString();
}

export function indexesOf(row: { createIndex: number; modifyIndex: number }): Wire {
  return { CreateIndex: row.createIndex, ModifyIndex: row.modifyIndex };
}

export function stampsOf(row: {
  createIndex: number;
  modifyIndex: number;
  createTimeMs: number;
  modifyTimeMs: number;
}): Wire {
  return { ...indexesOf(row), CreateTime: nanoseconds(row.createTimeMs), ModifyTime: nanoseconds(row.modifyTimeMs) };
}

/** A list as a map. Any text is safe as a key. */
export function keyed<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  valueOf: (item: Item) => unknown,
): Wire {
  return Object.fromEntries(items.map((item) => [keyOf(item), valueOf(item)]));
}
