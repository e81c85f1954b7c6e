import { Fault } from './errors.js';
import type { TemplateFunction } from './signature.js';

/** Go's integers are `bigint`, and its floats `number`. Null is `nil`; undefined is the "no value" of a missing key. */
export type Value = undefined | null | boolean | string | bigint | number | Value[] | Map<string, Value> | Struct;

interface Traits {
  /** How it prints, if not as its fields. Functions that take a string take this. */
  readonly text?: string;
  /** What `toJSON` sees, if not its fields. */
  readonly data?: Value;
  readonly methods?: ReadonlyMap<string, TemplateFunction>;
}

export class Struct {
  readonly fields: ReadonlyMap<string, Value>;

  constructor(
    readonly typeName: string,
    fields: Readonly<Record<string, Value>>,
    readonly traits: Traits = {},
  ) {
    this.fields = new Map(Object.entries(fields));
  }
}

/** A map with one type of element, which has a zero value, and perhaps with methods. */
export class TypedMap extends Map<string, Value> {
  readonly methods = new Map<string, TemplateFunction>();

  constructor(
    entries: Iterable<readonly [string, Value]>,
    readonly zero: Value,
  ) {
    super(entries);
  }
}

export const isNil = (value: Value): value is null | undefined => value === null || value === undefined;
export const int64 = (value: bigint): bigint => BigInt.asIntN(64, value);
export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
export const textOf = (bytes: Uint8Array): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);

export function typeOf(value: Value): string {
  if (isNil(value)) return 'nil';
  if (value instanceof Struct) return value.typeName;
  if (value instanceof Map) return 'map';
  if (Array.isArray(value)) return 'list';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'float64';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

export function wrongType(expected: string, value: Value): Fault {
  return new Fault(`expected ${expected}, not ${value === undefined ? 'a missing value' : typeOf(value)}`);
}

export function isTrue(value: Value): boolean {
  if (value instanceof Map) return value.size > 0;
  if (Array.isArray(value)) return value.length > 0;
  return typeof value === 'number' ? value !== 0 : Boolean(value);
}

/** A struct that stands for a string, such as a variable's item, as that string. */
export function plain(value: Value): Value {
  return value instanceof Struct ? (value.traits.text ?? value) : value;
}

/** By code point, which is the order of Go's bytes. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

export function sortedEntries<Item>(map: ReadonlyMap<string, Item>): [string, Item][] {
  return [...map].sort(([a], [b]) => compareText(a, b));
}

export function elementOf(map: ReadonlyMap<string, Value>, key: string): Value {
  return map.has(key) || !(map instanceof TypedMap) ? map.get(key) : map.zero;
}

export function isSame(left: Value, right: Value): boolean {
  const [a, b] = [plain(left), plain(right)];
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!(a instanceof Map && b instanceof Map)) return a === b;
  return a.size === b.size && [...a].every(([key, item]) => b.has(key) && isSame(item, b.get(key)));
}
