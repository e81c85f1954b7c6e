import { z } from 'zod';
import { serviceInstanceSchema } from '../allocation/report.js';
import { groupGoalSchema, groupTallySchema } from '../deployment/model.js';
import type { DeploymentStatus } from '../deployment/status.js';
import type { JobSummary } from '../job/summary.js';
import { decode } from '../schema/decode.js';
import { id, instant, jobName, whole } from '../schema/fields.js';
import { DecodeError, family, record, type ValueOf } from '../schema/versioned.js';
import type { Entry } from './entries.js';

const registration = serviceInstanceSchema.extend({ id, ...jobName, allocId: id, nodeId: id, createIndex: whole });
/** One copy of one service. The replica keeps these inside allocations. Its `createIndex` is its allocation's. */
export type Registration = z.infer<typeof registration>;

const jobSummary: z.ZodType<JobSummary> = z.object({
  status: z.enum(['pending', 'running', 'dead']),
  children: z.object({ pending: whole, running: whole, dead: whole }),
  groups: z.array(
    z.object({
      group: id,
      queued: whole,
      starting: whole,
      running: whole,
      failed: whole,
      complete: whole,
      lost: whole,
      unknown: whole,
    }),
  ),
});

const deploymentStatus: z.ZodType<DeploymentStatus> = z.object({
  description: z.string(),
  groups: z.array(
    z.object({
      ...groupGoalSchema.shape,
      ...groupTallySchema.shape,
      promoted: z.boolean(),
      progressAtMs: instant,
      requireProgressByMs: instant.nullable(),
    }),
  ),
});

const subjects = z.array(z.string());
const entry: z.ZodType<Entry> = z.object({
  event: id,
  summary: z.string(),
  about: subjects,
  decides: subjects.optional(),
  because: subjects.optional(),
  origin: z.string().optional(),
});

const kinds = [
  record('registration', 1, { value: registration }),
  record('job-summary', 1, { value: jobSummary }),
  record('deployment-status', 1, { value: deploymentStatus }),
  record('heading', 1, { value: z.object({ actor: z.string(), cause: z.string() }) }),
  record('entry', 1, { value: entry }),
  record('revision', 1, { value: z.object({ key: z.string(), removed: z.boolean(), write: id.nullable() }) }),
];
const projected = family('projected value', kinds);

type Projected = ValueOf<typeof kinds>;
/** What the database holds beside the state's own rows, by type. */
export type ProjectedValues = { [Each in Projected as Each['type']]: Each['value'] };

export function encodeProjected<Type extends keyof ProjectedValues>(
  type: Type,
  value: ProjectedValues[Type],
  level: number,
): string {
  return JSON.stringify(projected.stamp({ type, value } as Projected, level));
}

export function decodeProjected<Type extends keyof ProjectedValues>(type: Type, text: string): ProjectedValues[Type] {
  const stored: Projected = decode(projected.schema, text);
  if (stored.type !== type) throw new DecodeError(`A ${type} was expected, and this is a ${stored.type}.`);
  return stored.value as ProjectedValues[Type];
}
