// Values as Go's `fmt` prints them by default.
import { isNil, sortedEntries, Struct, type Value } from './values.js';

/** Go writes at least two digits of an exponent. */
export const padExponent = (text: string): string => text.replace(/e([+-])(\d)$/, 'e$10$2');

/** With `digits` significant ones, or as few as tell it apart. Large and small numbers get an exponent. */
export function showFloat(value: number, digits?: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  const rounded = digits === undefined ? value : Number(value.toPrecision(digits));
  const exponent = Number(rounded.toExponential().split('e')[1]);
  if (exponent < -4 || exponent >= (digits ?? 6)) return padExponent(rounded.toExponential());
  return Object.is(rounded, -0) ? '-0' : String(rounded);
}

export type Scalar = boolean | string | bigint | number;

function showScalar(value: Scalar): string {
  return typeof value === 'number' ? showFloat(value) : String(value);
}

export function show(value: Value, scalar: (value: Scalar) => string = showScalar): string {
  if (isNil(value)) return '<nil>';
  if (typeof value !== 'object') return scalar(value);
  const all = (parts: Iterable<Value>): string => Array.from(parts, (part) => show(part, scalar)).join(' ');
  if (Array.isArray(value)) return `[${all(value)}]`;
  if (value instanceof Struct) {
    return value.traits.text === undefined ? `{${all(value.fields.values())}}` : scalar(value.traits.text);
  }
  const entries = sortedEntries(value).map(([key, part]) => `${scalar(key)}:${show(part, scalar)}`);
  return `map[${entries.join(' ')}]`;
}

/** A space goes between two values of which neither is a string. */
export function showAll(values: readonly Value[]): string {
  const isSpaced = (at: number): boolean =>
    at > 0 && typeof values[at] !== 'string' && typeof values[at - 1] !== 'string';
  return values.map((value, at) => (isSpaced(at) ? ' ' : '') + show(value)).join('');
}
