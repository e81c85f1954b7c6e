import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { lenient, nsToMs, problemWithVariablePath, type Items, type LockTerms, type VariableName } from '#libs/domain';
import { badRequest, Query, type Call } from '../http/index.js';
import { text } from '../wire/fields.js';

/** Nomad's limit, for names and values together. Every replica holds every variable. */
const MAX_ITEMS_BYTES = 64 * 1024;
/** Nomad's. Each renewal is a commit, so a short life would fill the log. */
const LOCK_MS = { least: 10_000, usual: 15_000, most: 24 * 3_600_000 };
const MAX_LOCK_ID_LENGTH = 128;

const duration = z.union([z.string(), z.number()]).default('');
const lockBody = lenient({ ID: z.string().max(MAX_LOCK_ID_LENGTH).default(''), TTL: duration, LockDelay: duration });
export const variableBody = lenient({
  Namespace: text,
  Items: z.record(z.string(), z.string()).default({}),
  Lock: lockBody.prefault({}),
});

/** In Go's notation, as in a query, or in nanoseconds. Zero stands for the default. */
function lockMs(field: string, given: string | number, leastMs: number): number {
  const asQuery = new Query(`?${new URLSearchParams({ [field]: String(given) }).toString()}`);
  const ms = Math.ceil((typeof given === 'number' ? nsToMs(given) : asQuery.durationMs(field)) || LOCK_MS.usual);
  if (ms < leastMs || ms > LOCK_MS.most) throw badRequest(`A lock's ${field} must be from ${leastMs / 1000}s to 24h`);
  return ms;
}

export function variableNameOf(call: Call, path: string, namespaceInBody = ''): VariableName {
  if (path === '') throw badRequest('missing variable path');
  const namespace = call.query.text('namespace') ? call.namespace : namespaceInBody || call.namespace;
  // A variable's key is the two joined by one, so it would name another variable.
  if (namespace.includes('/')) throw badRequest('A namespace has no "/" in its name');
  return { namespace, path };
}

export interface VariableWrite {
  readonly name: VariableName;
  readonly items: Items;
  /** With a new id, unless `namesLock`. */
  readonly lock: LockTerms;
  readonly namesLock: boolean;
}

export function variableWriteOf(call: Call, path: string): VariableWrite {
  const { Namespace, Items, Lock } = call.body(variableBody);
  const name = variableNameOf(call, path, Namespace);
  const problem = problemWithVariablePath(path);
  if (problem) throw badRequest(problem);
  const items = new Map(Object.entries(Items));
  const bytes = [...items].reduce((sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value), 0);
  if (bytes > MAX_ITEMS_BYTES) throw badRequest(`A variable's items may take 64 KiB in all, not ${bytes} bytes`);
  const lock = {
    id: Lock.ID || randomUUID(),
    ttlMs: lockMs('TTL', Lock.TTL, LOCK_MS.least),
    delayMs: lockMs('LockDelay', Lock.LockDelay, 0),
  };
  return { name, items, lock, namesLock: Lock.ID !== '' };
}
