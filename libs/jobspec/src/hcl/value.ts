import { Fatal } from './errors.js';
import { MAX_NESTING, MAX_VALUE_SIZE, SIZE_PER_STEP } from './limits.js';
import { formatNumber, isNumber, type HclNumber } from './number.js';

export type Value = null | boolean | string | HclNumber | Sequence | Mapping;

export type Json = null | boolean | string | number | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function checkSize(size: number): void {
  if (size > MAX_VALUE_SIZE) throw new Fatal(`the value is larger than the limit of ${MAX_VALUE_SIZE / 2 ** 20} MiB`);
}

/** About the memory that the value would take if it shared nothing. */
export function sizeOf(value: Value): number {
  if (value instanceof Collection) return value.size;
  if (isNumber(value)) return SIZE_PER_STEP + value.sd() + Math.abs(value.e);
  return SIZE_PER_STEP + (typeof value === 'string' ? value.length : 0);
}

abstract class Collection {
  readonly size: number = SIZE_PER_STEP;
  readonly depth: number = 1;

  constructor(parts: Iterable<Value>) {
    for (const part of parts) {
      this.size += sizeOf(part);
      if (part instanceof Collection) this.depth = Math.max(this.depth, part.depth + 1);
    }
    checkSize(this.size);
    checkDepth(this.depth);
  }
}

export function checkDepth(depth: number): void {
  if (depth > MAX_NESTING) throw new Fatal(`the value is nested more than the limit of ${MAX_NESTING} levels deep`);
}

export class Sequence extends Collection {
  constructor(
    readonly items: readonly Value[],
    readonly kind: 'tuple' | 'list' | 'set' = 'tuple',
  ) {
    super(items);
  }
}

export class Mapping extends Collection {
  /** In the order of their keys, which is the order in which HCL visits them. */
  readonly entries: ReadonlyMap<string, Value>;

  constructor(
    entries: Iterable<readonly [string, Value]>,
    readonly kind: 'object' | 'map' = 'object',
  ) {
    const sorted = new Map([...entries].sort(([a], [b]) => compareText(a, b)));
    super([...sorted.keys(), ...sorted.values()]);
    this.entries = sorted;
  }
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** HCL's strings are in Unicode's composed form. Composing takes quadratic time on a run of marks that no script has. */
export function normalized(text: string): string {
  return /[\u0300-\uFFFF]/.test(text) && !/\p{M}{32}/u.test(text) ? text.normalize() : text;
}

/** Compact JSON with sorted keys and exact numbers. */
export function encodeJson(value: Value): string {
  if (value instanceof Sequence) return `[${value.items.map(encodeJson).join(',')}]`;
  if (value instanceof Mapping) {
    return `{${[...value.entries].map(([key, item]) => `${JSON.stringify(key)}:${encodeJson(item)}`).join(',')}}`;
  }
  return isNumber(value) ? formatNumber(value) : JSON.stringify(value);
}

export function toJson(value: Value): Json {
  if (value instanceof Sequence) return value.items.map(toJson);
  if (value instanceof Mapping) return Object.fromEntries([...value.entries].map(([key, item]) => [key, toJson(item)]));
  return isNumber(value) ? value.toNumber() : value;
}

/** Values of different types differ, even a list and a tuple with the same items. */
export function equal(a: Value, b: Value): boolean {
  if (a instanceof Sequence && b instanceof Sequence) {
    if (a.kind !== b.kind || a.items.length !== b.items.length) return false;
    return a.items.every((item, index) => equal(item, b.items[index] ?? null));
  }
  if (a instanceof Mapping && b instanceof Mapping) {
    if (a.kind !== b.kind || a.entries.size !== b.entries.size) return false;
    return [...a.entries].every(([key, item]) => b.entries.has(key) && equal(item, b.entries.get(key) ?? null));
  }
  return isNumber(a) && isNumber(b) ? a.eq(b) : a === b;
}

export function distinct(items: readonly Value[]): Map<string, Value> {
  return new Map(items.map((item) => [encodeJson(item), item]));
}

export function setOf(items: readonly Value[]): Sequence {
  const sorted = [...distinct(items)].sort(([aJson, a], [bJson, b]) => {
    if (isNumber(a) && isNumber(b)) return a.cmp(b);
    return typeof a === 'string' && typeof b === 'string' ? compareText(a, b) : compareText(aJson, bJson);
  });
  return new Sequence(
    sorted.map(([, item]) => item),
    'set',
  );
}

/** For errors: `a string`, `an object`, `null`. It never shows the value, which may be a secret. */
export function describeValue(value: Value): string {
  if (value === null) return 'null';
  if (value instanceof Collection) return value.kind === 'object' ? 'an object' : `a ${value.kind}`;
  if (isNumber(value)) return 'a number';
  return typeof value === 'string' ? 'a string' : 'a bool';
}
