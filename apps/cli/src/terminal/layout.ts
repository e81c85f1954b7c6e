import { lineWidth } from './output.js';
import { bold, dim, widthOf, wrap, type Text } from './text.js';

const GAP = 2;
/** With less room than this, the last column reads better if the terminal breaks it. */
const MIN_WRAPPED_WIDTH = 24;

type Absent = false | null | undefined;

/** Lines up cells. On a terminal, the last column wraps under itself. */
export function aligned(rows: readonly (readonly Text[])[], indent = 0): Text[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, widthOf(cell))));
  return rows.flatMap((row) => {
    const cells = row.slice(0, row.findLastIndex((cell) => widthOf(cell) > 0) + 1);
    const padded = cells.slice(0, -1).map((cell, at) => [cell, ' '.repeat((widths[at] ?? 0) - widthOf(cell) + GAP)]);
    const start = [' '.repeat(indent), padded];
    const [last = '', offset] = [cells.at(-1), widthOf(start)];
    const room = lineWidth() - offset;
    const pieces = room < MIN_WRAPPED_WIDTH ? [last] : wrap(last, room);
    return pieces.map((piece, at) => [at === 0 ? start : ' '.repeat(offset), piece]);
  });
}

/** By heading, in order. A column that is `false` is left out. */
export type Columns<Item> = Readonly<Record<string, ((item: Item) => Text) | false>>;

/** An empty cell shows a dash, so that every line has every field. With no items, there is only `whenEmpty`. */
export function table<Item>(items: readonly Item[], columns: Columns<Item>, whenEmpty?: string): Text[] {
  if (items.length === 0) return whenEmpty === undefined ? [] : [whenEmpty];
  const shown = Object.entries(columns).flatMap(([heading, cellOf]) => (cellOf ? [{ heading, cellOf }] : []));
  const filled = (cell: Text): Text => (widthOf(cell) > 0 ? cell : dim('-'));
  return aligned([
    shown.map(({ heading }) => dim(heading.toUpperCase())),
    ...items.map((item) => shown.map(({ cellOf }) => filled(cellOf(item)))),
  ]);
}

/** Names and values. One without a value is left out. */
export function fields(values: Readonly<Record<string, Text | Absent>>): Text[] {
  return aligned(
    Object.entries(values).flatMap(([name, value]) =>
      value === false || value === null || value === undefined || widthOf(value) === 0 ? [] : [[dim(name), value]],
    ),
  );
}

/** A user's own map, whole and in order. A value's further lines stand under its first. */
export function pairs(values: Readonly<Record<string, string>> | null | undefined): Text[] {
  const entries = Object.entries(values ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return aligned(entries.flatMap(([key, value]) => value.split('\n').map((line, at) => [at === 0 ? key : '', line])));
}

/** Nothing, if it has no lines. */
export function section(title: Text, lines: readonly Text[]): Text[] {
  return lines.length === 0 ? [] : ['', bold(title), ...lines];
}
