// What an agent keeps on disk. Each file holds one versioned record.
import { checkResultSchema, logMarkSchema } from '#libs/client';
import {
  assignmentSchema,
  family,
  jobDocumentSchema,
  metaChangesSchema,
  record,
  taskStateSchema,
  type ValueOf,
} from '#libs/domain';
import { z } from 'zod';
import { runHandleSchema } from '../drivers/handle.js';
import { renderedSchema } from '../templates/rendered.js';

const instant = z.number();
const whole = z.number().int().nonnegative();

const runSchema = z.object({
  handle: runHandleSchema,
  /** In its own network or its group's; null on the host's. */
  address: z.string().nullable(),
  /** `held` until the command is known to have started; `exited` while what it left behind is cleared away. */
  phase: z.enum(['held', 'started', 'exited']),
  exitStatus: whole.optional(),
  /** Set once the kill signal has been sent. */
  killAtMs: instant.nullable(),
  /** It was ended along with the agent, which is no fault of the task's. */
  suspended: z.boolean(),
});
export type RunRecord = z.infer<typeof runSchema>;

const taskSchema = z.object({
  state: taskStateSchema,
  attempts: z.object({ intervalStartMs: instant, used: whole }),
  /** The end of a restart delay. */
  notBeforeMs: instant,
  /** It has started in this pass through the group's lifecycle. */
  begun: z.boolean(),
  /** How many of its payload and its artifacts, in that order, are in place. */
  furnished: whole,
  rendered: z.array(renderedSchema),
  /** Its run is to be ended, and another started. */
  restarting: z.boolean(),
  /** That restart uses an attempt, since a check called for it. */
  unhealthy: z.boolean(),
  /** It is to be ended, and has then failed for good. */
  condemned: z.boolean(),
  /** When it was known to be out of discovery, from which its shutdown delay counts. */
  delistedAtMs: instant.nullable(),
  run: runSchema.nullable(),
});
export type TaskRecord = z.infer<typeof taskSchema>;

const stopCauseSchema = z.enum(['told', 'task-failed', 'leader-dead', 'main-dead', 'out-of-reach']);
export type StopCause = z.infer<typeof stopCauseSchema>;

const nodeKinds = [
  record('node', 1, {
    nodeId: z.string(),
    secret: z.string(),
    /** As first measured, since a processor's present speed varies. */
    core: z.object({ model: z.string(), mhz: whole }),
    /** What `nomad node meta apply` has changed. */
    dynamicMeta: metaChangesSchema.default({}),
  }),
];
export const nodeRecords = family('node record', nodeKinds);
export type NodeRecord = ValueOf<typeof nodeKinds>;

const markKinds = [record('log-mark', 1, { mark: logMarkSchema })];
export const markRecords = family('log mark', markKinds);
export type MarkRecord = ValueOf<typeof markKinds>;

const orderKinds = [record('order', 1, { assignment: assignmentSchema, job: jobDocumentSchema })];
export const orderRecords = family('order', orderKinds);
/** What the node was last told of an allocation. */
export type Order = ValueOf<typeof orderKinds>;

const progressKinds = [
  record('progress', 1, {
    seq: whole,
    stopCause: stopCauseSchema.nullable(),
    /** Null once the previous copy's data is here, or given up. */
    diskFrom: assignmentSchema.shape.diskFrom,
    tasks: z.array(taskSchema),
    health: z
      .object({
        round: whole,
        startedAtMs: instant,
        servingSinceMs: instant.nullable(),
        healthy: z.boolean().nullable(),
      })
      .nullable(),
    checks: z.array(z.tuple([z.string(), checkResultSchema])),
  }),
];
export const progressRecords = family('progress record', progressKinds);
/** What the node has done about an allocation. */
export type Progress = ValueOf<typeof progressKinds>;
