/** An object in Nomad's JSON shape. */
export type Wire = Record<string, unknown>;

/** The year 2255. A node's clock may report later, and a client's 64 bits would overflow. */
const MAX_WIRE_MS = 9e12;

/** The gap between doubles at today's times. */
const NANOSECOND_STEP = 256;

/** For times and durations. Past 2^53, it is rounded so that a client which divides never gets the millisecond before. */
export function nanoseconds(ms: number): number {
  const whole = Math.min(Math.round(ms), MAX_WIRE_MS);
  let ns = whole * 1e6;
  for (let step = NANOSECOND_STEP; ns / 1e6 < whole; step *= 2) ns = whole * 1e6 + step;
  return ns;
}

export function rfc3339(ms: number | null): string | null {
  return ms === null ? null : new Date(Math.min(ms, MAX_WIRE_MS)).toISOString();
}

export function indexesOf(row: { createIndex: number; modifyIndex: number }): Wire {
  return { CreateIndex: row.createIndex, ModifyIndex: row.modifyIndex };
}

/** What some of Nomad's answers to a read repeat from their headers. */
export function readMeta(index: number): Wire {
  return { Index: Math.max(index, 1), KnownLeader: true, LastContact: 0, NextToken: '' };
}

/** The answers to some writes have the same fields, of which Nomad fills only the index. */
export function writeMeta(index: number): Wire {
  return { ...readMeta(index), KnownLeader: false };
}

export function stampsOf(row: {
  createIndex: number;
  modifyIndex: number;
  createTimeMs: number;
  modifyTimeMs: number;
}): Wire {
  return {
    CreateIndex: row.createIndex,
    ModifyIndex: row.modifyIndex,
    CreateTime: nanoseconds(row.createTimeMs),
    ModifyTime: nanoseconds(row.modifyTimeMs),
  };
}

/** A list as a map. Any text is safe as a key. */
export function keyed<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  valueOf: (item: Item) => unknown,
): Wire {
  return Object.fromEntries(items.map((item) => [keyOf(item), valueOf(item)]));
}
