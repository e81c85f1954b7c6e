import type { Readable } from 'node:stream';
import type { z } from 'zod';
import { describeIssues } from '#libs/domain';
import { badRequest, HttpError } from './errors.js';

/** Leaves room in a commit of 4 MiB for a job's defaults and its evaluation. */
export const MAX_BODY_BYTES = 3 * 1024 * 1024;
/** A client that is cut off while it sends never sees the answer, so this much of an oversized body is read and dropped. */
const MAX_DISCARDED_BYTES = 64 * 1024 * 1024;
/** Twice what a job may nest, and far less than would overflow the stack of a recursive check. */
const MAX_BODY_DEPTH = 64;
export const MAX_LISTED_ISSUES = 20;

const utf8 = new TextDecoder('utf-8', { fatal: true });

const bytesRead = new WeakMap<Readable, Buffer>();

/** The body that has been read, as it was sent. */
export function bytesOf(stream: Readable): Buffer | undefined {
  return bytesRead.get(stream);
}

/** Reads a body as JSON, whatever its Content-Type says. An empty body is undefined. */
export async function readJson(stream: Readable): Promise<unknown> {
  const value = parseJson(await readBytes(stream), 'Request body');
  checkJson(value);
  return value;
}

/** Undefined if there is only white space. */
export function parseJson(bytes: Buffer, what: string): unknown {
  try {
    const text = utf8.decode(bytes);
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw badRequest(`${what} is not valid JSON: ${error instanceof Error ? error.message : String(error)}`);
  }
}

export async function readBytes(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else if (size > MAX_DISCARDED_BYTES) break;
    }
  } catch {
    throw badRequest('Request body ended early');
  }
  if (size > MAX_BODY_BYTES) {
    throw new HttpError(413, `Request body is too large: the limit is ${MAX_BODY_BYTES} bytes (3 MiB)`);
  }
  const bytes = Buffer.concat(chunks);
  bytesRead.set(stream, bytes);
  return bytes;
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
