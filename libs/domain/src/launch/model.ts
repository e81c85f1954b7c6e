import { z } from 'zod';
import { id, jobName, labels, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const launchCommands = [
  record('DispatchJob', 1, {
    ...jobName,
    /** Base64. */
    payload: z.string().nullable(),
    meta: labels,
    idPrefix: z.string(),
    /** Unless empty, a repeat is answered with the first job, for as long as that exists. */
    idempotencyToken: z.string(),
    priority: whole.nullable(),
  }),
  record('ForceLaunch', 1, jobName),
];
export const launchEvents = [
  // Its child's first version follows in the same commit.
  record('JobLaunched', 1, { ...jobName, childId: id, cause: z.enum(['schedule', 'force', 'dispatch']) }),
  record('LaunchSkipped', 1, { ...jobName, reason: z.string() }),
];
export type LaunchCommand = ValueOf<typeof launchCommands>;
export type LaunchEvent = ValueOf<typeof launchEvents>;
