import { z } from 'zod';
import { jobSpecSchema } from '../jobspec/index.js';
import { id, indexes, instant, jobIdentity, jobName, labels, whole } from '../schema/fields.js';
import { document } from '../schema/versioned.js';
import { jobUpcasters } from './upcast.js';
import type { JobIdentity } from './keys.js';

export * from './keys.js';

/** Versions 1 to 5 are Nomad's. */
export const JOB_VERSION = 6;

export const jobDocumentSchema = document(
  { type: 'job', version: JOB_VERSION, upcasters: jobUpcasters },
  z.object({ v: z.literal(JOB_VERSION), spec: jobSpecSchema }),
);
export type JobDocument = z.infer<typeof jobDocumentSchema>;

/** The file that a version came from, as the CLI sent it. */
export const submissionSchema = z.object({
  source: z.string(),
  format: z.string(),
  variableFlags: labels,
  variables: z.string(),
});
export type Submission = z.infer<typeof submissionSchema>;

export const tagSchema = z.object({ name: id, description: z.string() });

export const jobVersionSchema = z.object({
  ...jobIdentity,
  version: whole,
  job: jobDocumentSchema,
  submission: submissionSchema.nullable(),
  stable: z.boolean(),
  /** A tagged version is never garbage-collected. */
  tag: tagSchema.extend({ timeMs: instant }).nullable(),
  submitTimeMs: instant,
  /** Its `createIndex` is what Nomad calls `JobModifyIndex`. */
  ...indexes,
});
export type JobVersion = z.infer<typeof jobVersionSchema>;

export const scalingFields = {
  group: id,
  /** Null when the request only left a message. */
  count: whole.nullable(),
  message: z.string(),
  error: z.boolean(),
  meta: z.record(z.string(), z.json()),
};
const scaling = z.object({ ...scalingFields, previousCount: whole, timeMs: instant, index: whole });
export type Scaling = z.infer<typeof scaling>;

export const jobSchema = z.object({
  ...jobName,
  /** The current version. */
  version: whole,
  /** The latest deployment, which may be of an earlier version. */
  deploymentId: id.nullable(),
  /** Newest first. */
  scalings: z.array(scaling),
  /** How the allocations that were garbage-collected had ended, so that the summary still counts them. */
  collected: z.array(z.object({ group: id, complete: whole, failed: whole, lost: whole })),
  /** The periodic or parameterized job that launched it. */
  parent: z.object({ jobId: id, createIndex: whole }).nullable(),
  /** How many of the jobs that it launched have been purged or garbage-collected. */
  goneChildren: whole,
  /** The time up to which its schedule has been served, by a launch or by a decision to skip one. */
  launchedThroughMs: instant.nullable(),
  /** `modifyIndex` also moves when the job's derived status or summary may have changed. */
  ...indexes,
});
export type Job = z.infer<typeof jobSchema>;

export function identityOf({ namespace, jobId, createIndex }: Job): JobIdentity {
  return { namespace, jobId, jobCreateIndex: createIndex };
}
