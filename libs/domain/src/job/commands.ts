import { z } from 'zod';
import { jobName, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { jobDocumentSchema, scalingFields, submissionSchema, tagSchema } from './model.js';

export const jobCommands = [
  record('RegisterJob', 1, {
    job: jobDocumentSchema,
    submission: submissionSchema.nullable(),
    /** The `JobModifyIndex` that the job must have; zero if it must not exist. */
    enforceIndex: whole.nullable(),
    preserveCounts: z.boolean(),
    preserveResources: z.boolean(),
    /** What its sender took to be the namespace's default pool, from a replica that may have been behind. */
    defaultPool: z.string().optional(),
  }),
  record('StopJob', 1, { ...jobName, purge: z.boolean(), skipShutdownDelay: z.boolean() }),
  record('ScaleJob', 1, { ...jobName, ...scalingFields, enforceIndex: whole.nullable() }),
  record('RevertJob', 1, { ...jobName, version: whole, enforcePriorVersion: whole.nullable() }),
  record('SetJobStability', 1, { ...jobName, version: whole, stable: z.boolean() }),
  record('TagJobVersion', 1, { ...jobName, version: whole.nullable(), tag: tagSchema }),
  record('UntagJobVersion', 1, { ...jobName, name: z.string() }),
  record('EvaluateJob', 1, { ...jobName, forceReschedule: z.boolean() }),
];
export type JobCommand = ValueOf<typeof jobCommands>;
