import { aligned } from '../terminal/layout.js';
import { render, type Text } from '../terminal/text.js';

/** Enough to choose from. One more is asked for, to know that there are others. */
const MAX_CANDIDATES = 15;
export const FEW = { per_page: MAX_CANDIDATES + 1 };

/** Nothing has that name or ID. */
export class NoMatch extends Error {}

export interface Choice<Item> {
  /** Its plural takes an s. */
  readonly noun: string;
  readonly text: string;
  /** What tells a candidate from the others, starting with what to type for it. */
  readonly cellsOf: (item: Item) => readonly Text[];
  readonly lister: string;
}

export function candidateLines<Item>(items: readonly Item[], cellsOf: Choice<Item>['cellsOf']): string {
  const lines = aligned(items.slice(0, MAX_CANDIDATES).map(cellsOf), 2).map((line) => render(line));
  return [...lines, ...(items.length > MAX_CANDIDATES ? ['  and more'] : [])].join('\n');
}

export function only<Item>(items: readonly Item[], { noun, text, cellsOf, lister }: Choice<Item>): Item {
  const [first] = items;
  if (first === undefined)
    throw new NoMatch(`No ${noun} matches ${JSON.stringify(text)}. \`drover ${lister}\` lists them.`);
  if (items.length === 1) return first;
  throw new Error(`${JSON.stringify(text)} matches several ${noun}s:\n${candidateLines(items, cellsOf)}`);
}

/** An unset shell variable gives an empty word, which as a prefix would match everything. */
export function named(text: string, noun: string): string {
  if (text === '') throw new Error(`The ${noun}'s name or ID is empty.`);
  return text;
}

/** A comparison for `?filter`. */
export const equals = (field: string, value: string): string => `${field} == ${JSON.stringify(value)}`;

export function unlessNoMatch<Item>(finding: Promise<Item>): Promise<Item | undefined> {
  return finding.catch((error: unknown) => {
    if (error instanceof NoMatch) return undefined;
    throw error;
  });
}

/** In the order of people: node-2 before node-10. */
export function sortedBy<Item>(items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  const keyed = items.map((item) => ({
    item,
    key: nameOf(item).replace(/\d+/g, (digits) => digits.padStart(20, '0')),
  }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}
