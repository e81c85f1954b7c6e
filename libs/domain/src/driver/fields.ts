// A driver's settings, in every shape that HCL gives them: a block is a list of maps, and scalars stand for each other.
import { z } from 'zod';
import { isRecord } from '../jobspec/lenient.js';

const DURATION_UNITS_MS = new Map(Object.entries({ ms: 1, s: 1000, m: 60_000, h: 3_600_000 }));
/** Sticky, or a long run of digits would be read again from each of them. */
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/gy;

const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
const asNumber = (value: unknown): unknown => (typeof value === 'string' && /^-?\d+$/.test(value) ? +value : value);
const asBoolean = (value: unknown): unknown => (value === 'true' || value === 'false' ? value === 'true' : value);

/** Blocks of one name add up. */
export function merged(value: unknown): unknown {
  return Array.isArray(value) && value.every(isRecord) ? Object.fromEntries(value.flatMap(Object.entries)) : value;
}

function withoutNulls(value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null)) : value;
}

export const someText = z.preprocess(asText, z.string('must be a string'));
export const text = someText.default('');
export const texts = z.array(someText, 'must be a list of strings').default([]);
export const flag = z.preprocess(asBoolean, z.boolean('must be true or false')).default(false);

export function textLike(pattern: RegExp, expected: string): z.ZodType<string> {
  return z.preprocess(asText, z.string(`must be ${expected}`).regex(pattern, `must be ${expected}`));
}

export function listOf<Item>(item: z.ZodType<Item>): z.ZodDefault<z.ZodType<Item[]>> {
  return z.preprocess((value) => (isRecord(value) ? [value] : value), z.array(item, 'must be a list')).default([]);
}

export function whole(min = 0, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  const message = `must be a whole number ${range}`;
  return z.preprocess(asNumber, z.int(message).min(min, message).max(max, message));
}

export function mapOf<Value>(value: z.ZodType<Value>): z.ZodDefault<z.ZodType<Record<string, Value>>> {
  return z.preprocess(merged, z.record(z.string(), value, 'must be a map')).default({});
}

export function block<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => withoutNulls(merged(value)), z.strictObject(shape, 'must be a block'));
}

export const durationMs = textLike(/^(\d+(\.\d+)?(ms|s|m|h))+$/, 'a duration such as "5m"').transform((value) =>
  [...value.matchAll(DURATION_PART)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (DURATION_UNITS_MS.get(unit) ?? 0),
    0,
  ),
);

/** In lower case, without `cap_`. */
export const capabilities = listOf(
  textLike(/^\w+$/, 'the name of a capability').transform((name) => name.toLowerCase().replace(/^cap_/, '')),
);
