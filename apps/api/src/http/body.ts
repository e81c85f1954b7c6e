import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { describeIssues } from '#libs/domain';
import { messageOf } from '#libs/errors';
import { badRequest } from './errors.js';
import { readBytes } from './read-bytes.js';

export { bytesOf, MAX_BODY_BYTES, readBytes } from './read-bytes.js';

/** Twice what a job may nest, and far less than would overflow the stack of a recursive check. */
const MAX_BODY_DEPTH = 64;
export const MAX_LISTED_ISSUES = 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a body as JSON, whatever its Content-Type says. An empty body is undefined. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const value = parseJson(await readBytes(request), 'Request body');
  checkJson(value);
  return value;
}

/** Undefined if there is only white space. */
export function parseJson(bytes: Buffer, what: string): unknown {
  try {
    const text = utf8.decode(bytes);
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw badRequest(`${what} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Refuses what schemas could not check safely. */
export function checkJson(value: unknown, depth = 0): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth >= MAX_BODY_DEPTH) throw badRequest(`Request body is nested more than ${MAX_BODY_DEPTH} levels deep`);
  // Schemas drop this key without a word.
  if (Object.hasOwn(value, '__proto__')) throw badRequest('Request body may not use "__proto__" as a key');
  for (const part of Object.values(value)) checkJson(part, depth + 1);
}

/** Checks a body against a schema, usually a `lenient` one. For a body that may be left out, pass `body ?? {}`. */
export function parseBody<Value>(schema: z.ZodType<Value>, body: unknown): Value {
  if (body === undefined) throw badRequest('Request body is empty');
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  throw badRequest(`Invalid request body: ${describeIssues(parsed.error).slice(0, MAX_LISTED_ISSUES).join('; ')}`);
}
