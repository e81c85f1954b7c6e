import type { Budget } from '../hcl/budget.js';
import { asBool, asEntries, asInteger, asItems, asString, inPart } from '../hcl/convert.js';
import { asDurationNs } from '../hcl/duration.js';
import { Problem } from '../hcl/errors.js';
import type { Json, JsonObject, Value } from '../hcl/value.js';

// The words in which the other files of this folder describe how a job file maps to the API's JSON.

export interface Scalar {
  readonly read: (value: Value) => Json;
  /** What the API shows for a field that is unset and cannot be null. */
  readonly zero: Json;
}

function integer(least: bigint, most: bigint): Scalar {
  const read = (value: Value): number => {
    const number = asInteger(value);
    if (number < least || number > most) throw new Problem(`a whole number from ${least} to ${most} is required`);
    return Number(number);
  };
  return { read, zero: 0 };
}

export function listOf(item: Scalar): Scalar {
  return { read: (value) => asItems(value).map((one, index) => inPart(index, () => item.read(one))), zero: null };
}

export function mapOf(item: Scalar): Scalar {
  const read = (value: Value): Json =>
    Object.fromEntries([...asEntries(value)].map(([key, one]) => [key, inPart(key, () => item.read(one))]));
  return { read, zero: null };
}

export const TEXT: Scalar = { read: asString, zero: '' };
export const TEXTS = listOf(TEXT);
export const BOOL: Scalar = { read: asBool, zero: false };
export const DURATION: Scalar = { read: (value) => Number(asDurationNs(value)), zero: 0 };
export const INT = integer(-(2n ** 63n), 2n ** 63n - 1n);
export const INT8 = integer(-128n, 127n);
export const unsigned = (bits: number): Scalar => integer(0n, 2n ** BigInt(bits) - 1n);

export const SECOND_NS = 1e9;
export const MINUTE_NS = 60 * SECOND_NS;
export const HOUR_NS = 60 * MINUTE_NS;

type Origin =
  | { readonly kind: 'none' }
  | { readonly kind: 'label' }
  | { readonly kind: 'argument'; readonly name: string; readonly scalar: Scalar; readonly required?: boolean }
  /** A block of the user's own names, or an argument with a map. Without `item`, its values may be anything. */
  | { readonly kind: 'map'; readonly name: string; readonly item?: Scalar }
  | { readonly kind: 'one' | 'many' | 'by-label'; readonly name: string; readonly table: Table };

export type Field = Origin & {
  /** When the file does not set it. Undefined leaves the key out. */
  readonly unset: Json | undefined;
  /** What canonicalizing puts in place of `unset`. For a block, `{}` makes one with all its defaults. */
  readonly canonical?: Json;
};

export interface Table {
  /** By their keys in the API. Keys in lower case serve `finish`, and are dropped after it. */
  readonly fields: Readonly<Record<string, Field>>;
  /** The rules that a table cannot state. May throw a `Problem`. */
  readonly finish?: (object: JsonObject, budget: Budget) => void;
  /** The same for canonicalizing, before the fields' own defaults are filled in. */
  readonly canonicalize?: (object: JsonObject) => void;
}

export function table(fields: Table['fields'], rules: Omit<Table, 'fields'> = {}): Table {
  return { fields, ...rules };
}

export const LABEL: Field = { kind: 'label', unset: '' };

/** An argument that is its type's zero when unset. */
export function plain(name: string, scalar: Scalar, canonical?: Json): Field {
  return { kind: 'argument', name, scalar, unset: scalar.zero, canonical };
}

/** An argument that is null when unset. */
export function nullable(name: string, scalar: Scalar, canonical?: Json): Field {
  return { ...plain(name, scalar, canonical), unset: null };
}

/** An argument with a default that the parser itself fills in. */
export function preset(name: string, scalar: Scalar, value: Json): Field {
  return { ...plain(name, scalar, value), unset: value };
}

export function required(name: string, scalar: Scalar): Field {
  return { kind: 'argument', name, scalar, unset: scalar.zero, required: true };
}

/** A key that no job file sets. */
export function fixed(unset: Json = null, canonical?: Json): Field {
  return { kind: 'none', unset, canonical };
}

export function omittedIfUnset(field: Field): Field {
  return { ...field, unset: undefined };
}

export function map(name: string, item: Scalar = TEXT, canonical?: Json): Field {
  return { kind: 'map', name, item, unset: null, canonical };
}

/** A driver's or a plugin's own settings. */
export function opaque(name: string): Field {
  return { kind: 'map', name, unset: null };
}

export function one(name: string, inner: Table, canonical?: JsonObject): Field {
  return { kind: 'one', name, table: inner, unset: null, canonical };
}

export function many(name: string, inner: Table, canonical?: Json): Field {
  return { kind: 'many', name, table: inner, unset: null, canonical };
}

export function byLabel(name: string, inner: Table): Field {
  return { kind: 'by-label', name, table: inner, unset: null };
}

export function isApiKey(key: string): boolean {
  return /^[A-Z]/.test(key);
}

/** The object for an empty block. */
export function blank({ fields }: Table): JsonObject {
  const object: JsonObject = {};
  for (const [key, { unset }] of Object.entries(fields)) {
    if (unset !== undefined && isApiKey(key)) object[key] = Array.isArray(unset) ? [] : unset;
  }
  return object;
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return (Array.isArray(value) ? value : [value]).filter(isObject);
}

export function textIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

/** For canonicalizing: the API shows these as null when they are empty. */
export function emptyAsNull(...keys: string[]): (object: JsonObject) => void {
  return (object) => {
    for (const key of keys) if (Object.keys(object[key] ?? {}).length === 0) object[key] = null;
  };
}
