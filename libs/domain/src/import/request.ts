import { z } from 'zod';
import { quote } from '../jobspec/format.js';
import { describeIssues, isRecord, lenient } from '../jobspec/lenient.js';
import { Fields, type Json } from './fields.js';

/** In an order in which each finds what it refers to. */
export const IMPORT_LISTS = ['NodePools', 'Namespaces', 'Jobs', 'Nodes', 'Allocations'] as const;
export type ImportList = (typeof IMPORT_LISTS)[number];

/** Bounds the answer, which may name every object. */
export const MAX_IMPORTED_OBJECTS = 10_000;

/** An object without a name could not be reported by name, so it makes the whole body malformed. */
function listNamedBy(field: string, unwrap = (item: unknown): unknown => item): z.ZodType<Json[]> {
  const named = z
    .record(z.string(), z.unknown(), 'expected an object')
    .refine((item) => new Fields(item).text(field) !== '', `expected an object with ${field}, as text`);
  return z
    .array(z.preprocess(unwrap, named))
    .max(MAX_IMPORTED_OBJECTS, `expected at most ${MAX_IMPORTED_OBJECTS} objects; send the rest in another request`)
    .default([]);
}

/** `nomad job inspect` prints a job inside `{ Job }`. */
function unwrapJob(item: unknown): unknown {
  const fields = new Fields(item);
  return fields.has('ID') ? item : (fields.get('Job') ?? item);
}

/** A job that another launched is linked to it only if that one is already there. */
function launchersFirst(jobs: Json[]): Json[] {
  const depthOf = (job: Json): number => {
    const parentId = new Fields(job).text('ParentID');
    return parentId === '' ? 0 : parentId.split('/').length;
  };
  return jobs.toSorted((a, b) => depthOf(a) - depthOf(b));
}

export const importSchema = lenient({
  NodePools: listNamedBy('Name'),
  Namespaces: listNamedBy('Name'),
  Jobs: listNamedBy('ID', unwrapJob).transform(launchersFirst),
  Nodes: listNamedBy('ID'),
  Allocations: listNamedBy('ID'),
});

export interface ImportRequest {
  readonly lists: Readonly<Record<ImportList, readonly Json[]>>;
  /** The body's other keys. */
  readonly ignored: readonly string[];
}

export function parseImport(body: unknown): { ok: true; request: ImportRequest } | { ok: false; errors: string[] } {
  const parsed = importSchema.safeParse(body);
  if (!parsed.success) return { ok: false, errors: describeIssues(parsed.error) };
  const keys = Object.keys(isRecord(body) ? body : {});
  const ignored = keys.filter((key) => !IMPORT_LISTS.some((list) => list.toLowerCase() === key.toLowerCase()));
  const [first] = ignored;
  if (first !== undefined && ignored.length === keys.length) {
    return { ok: false, errors: [`expected some of the lists ${IMPORT_LISTS.join(', ')}, not ${quote(first)}`] };
  }
  return { ok: true, request: { lists: parsed.data, ignored } };
}
