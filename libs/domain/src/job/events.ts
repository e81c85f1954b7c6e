import { z } from 'zod';
import { jobName, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { jobDocumentSchema, scalingFields, submissionSchema, tagSchema } from './model.js';

export const jobEvents = [
  record('JobVersionAdded', 1, {
    version: whole,
    reason: z.enum(['register', 'stop', 'scale', 'revert', 'auto-revert', 'launch']),
    job: jobDocumentSchema,
    submission: submissionSchema.nullable(),
  }),
  record('JobScaled', 1, { ...jobName, ...scalingFields, previousCount: whole }),
  record('JobStabilitySet', 1, { ...jobName, version: whole, stable: z.boolean() }),
  record('JobVersionTagged', 1, { ...jobName, version: whole, tag: tagSchema.nullable() }),
  record('JobPurged', 1, jobName),
];
export type JobEvent = ValueOf<typeof jobEvents>;
