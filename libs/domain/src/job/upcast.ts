import { z } from 'zod';
import type { Fields } from '../import/fields.js';
import { asGiven, upcastersOf } from '../import/lineage.js';
import { jobInputSchema, type JobInput } from '../jobspec/input.js';
import { JOB_LINEAGE, type JobContext } from '../jobspec/old-shapes.js';
import { toSpec } from '../jobspec/parse-job.js';
import { Report } from '../jobspec/report.js';
import type { JobSpec } from '../jobspec/spec.js';

/** Where the job went when it arrived. It is stored with it, since a namespace's default pool can change. */
const homeSchema = z.object({ region: z.string(), namespace: z.string(), pool: z.string() });

const stored = asGiven.extend({ home: homeSchema.default({ region: 'global', namespace: '', pool: 'default' }) });

interface Context extends JobContext {
  readonly region: string;
}

/** Nobody reads the report: what it would refuse was refused on the way in, or is only history. */
function contextOf({ home }: z.infer<typeof stored>): Context {
  return { region: home.region, namespace: home.namespace, defaultPoolOf: () => home.pool, report: new Report() };
}

/** A copy without what is at these paths. */
function without(value: unknown, paths: readonly (readonly PropertyKey[])[]): unknown {
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).flatMap(([key, member]): [string, unknown][] => {
    const below = paths.filter(([step]) => String(step).toLowerCase() === key.toLowerCase());
    if (below.some((path) => path.length === 1)) return [];
    return [
      [
        key,
        without(
          member,
          below.map((path) => path.slice(1)),
        ),
      ],
    ];
  });
  return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

/** Deeper than any field that has a type. */
const MAX_SALVAGE_ROUNDS = 12;

/** Leaves out what has the wrong type, so that a stored job still loads when a later parser is stricter. */
function salvage(job: Fields): JobInput {
  let value: unknown = job.json;
  let paths: PropertyKey[][] = [];
  for (let round = 0; round < MAX_SALVAGE_ROUNDS; round++) {
    const typed = jobInputSchema.safeParse(value);
    if (typed.success) return typed.data;
    // An issue may be about a field that is missing. Then what holds it has to go.
    const stuck = new Set(paths.map(String));
    paths = typed.error.issues.map(({ path }) => (stuck.has(String(path)) ? path.slice(0, -1) : path));
    value = without(value, paths);
  }
  return { ID: job.text('ID') };
}

function adoptJob(job: Fields, context: Context): { spec: JobSpec } {
  return { spec: toSpec(salvage(job), context, context.report) };
}

export const jobUpcasters = upcastersOf(JOB_LINEAGE, stored, contextOf, adoptJob);
