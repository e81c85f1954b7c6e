import { z } from 'zod';
import { badRequest, quote } from '../http/index.js';

// Go clients send a zero value for what they leave unset, so absent and zero are one.
export const text = z.string().default('');
export const flag = z.boolean().default(false);
export const whole = z.number().int().nonnegative();
export const names = z.array(z.string().min(1)).default([]);

/** Notes for people. They are stored with their object, which every replica holds in memory. */
const MAX_NOTE_BYTES = 16 * 1024;

export function note<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return schema.refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_NOTE_BYTES,
    `takes more than ${MAX_NOTE_BYTES} bytes`,
  );
}

export const labels = note(z.record(z.string(), z.string())).default({});

function isZero(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return typeof value === 'object' && value !== null ? Object.values(value).every(isZero) : !value;
}

/** A field of Nomad's that is refused unless it holds a zero value. */
export function notSupported(what: string): z.ZodType {
  return z.unknown().refine(isZero, `Drover does not support ${what} yet`).optional();
}

/** Bodies often repeat the path's ID. */
export function checkSame(field: string, inBody: string, inPath: string): void {
  if (inBody && inBody !== inPath) {
    throw badRequest(`${field} ${quote(inBody)} in the body does not match ${quote(inPath)} in the path`);
  }
}
