import { fieldOf } from '../schema/history.js';
import { TABLE_NAMES } from '../state/snapshot.js';
import type { State, TableName, Tables } from '../state/state.js';

/** Enough of a value to recognise it by. */
const MAX_SHOWN_CHARACTERS = 80;

function show(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > MAX_SHOWN_CHARACTERS ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}...` : text;
}

function isComposite(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Where two JSON values first differ, in words, or null. The order of keys does not count. */
export function firstDifference(expected: unknown, found: unknown, path = ''): string | null {
  if (expected === found) return null;
  if (!isComposite(expected) || !isComposite(found) || Array.isArray(expected) !== Array.isArray(found)) {
    return `${path || 'it'} is ${show(found)}, and should be ${show(expected)}`;
  }
  const own = (value: object, key: string): unknown => (Object.hasOwn(value, key) ? fieldOf(value, key) : undefined);
  for (const key of new Set([...Object.keys(expected), ...Object.keys(found)])) {
    const difference = firstDifference(own(expected, key), own(found, key), path ? `${path}.${key}` : key);
    if (difference) return difference;
  }
  return null;
}

export function* stateDifferences(expected: State, found: State): Iterable<string> {
  const heading = ({ position, answered }: State): object => ({ position, answered: [...answered] });
  const difference = firstDifference(heading(expected), heading(found));
  if (difference) yield difference;
  for (const name of TABLE_NAMES) yield* tableDifferences(name, expected, found);
}

function* tableDifferences<Name extends TableName>(name: Name, expected: Tables, found: Tables): Iterable<string> {
  const keys = [expected, found].flatMap((tables) => tables[name].all().map((row) => tables[name].keyOf(row)));
  for (const key of [...new Set(keys)].sort()) {
    const difference = firstDifference(expected[name].get(key), found[name].get(key));
    if (difference) yield `${name} ${JSON.stringify(key)}: ${difference}`;
  }
}
