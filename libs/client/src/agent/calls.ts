// What the API asks of an agent on a user's behalf, and what the agent answers.
import { metaChangesSchema } from '#libs/domain';
import { z } from 'zod';
import { execCalls, execOutcomes } from './exec-calls.js';
import { fileCalls, fileOutcomes, originSchema } from './file-calls.js';
import { refusalSchema } from './refusal.js';
import { diskChunkSchema, diskCursorSchema } from './transfer.js';
import { usageCalls, usageOutcomes } from './usage-calls.js';

const whole = z.number().int().nonnegative();

/** The allocation of a call that is about the node itself. */
export const NO_ALLOCATION = '';

/** A byte in one of a log's numbered files. */
const logPositionSchema = z.object({ file: whole, offset: whole });
export type LogPosition = z.infer<typeof logPositionSchema>;

const logStartSchema = z.union([logPositionSchema, originSchema]);
export type LogStart = z.infer<typeof logStartSchema>;

export const callSchema = z.discriminatedUnion('method', [
  // Logs are pulled a chunk at a time: a slow reader asks less often, and one that has left stops asking.
  z.object({
    method: z.literal('readLog'),
    task: z.string(),
    stream: z.enum(['stdout', 'stderr']),
    from: logStartSchema,
    wait: z.boolean(),
  }),
  // A null task means every running task. With `allTasks`, those that have ended run again too, in their order.
  z.object({ method: z.literal('restart'), task: z.string().nullable(), allTasks: z.boolean().optional() }),
  z.object({ method: z.literal('signal'), task: z.string().nullable(), signal: z.string() }),
  z.object({ method: z.literal('checks') }),
  z.object({ method: z.literal('readDisk'), from: diskCursorSchema }),
  // With no changes, it only reads.
  z.object({ method: z.literal('meta'), changes: metaChangesSchema }),
  ...execCalls,
  ...fileCalls,
  ...usageCalls,
]);
export type Call = z.infer<typeof callSchema>;
export type CallOf<Method extends Call['method']> = Extract<Call, { method: Method }>;

export const checkResultSchema = z.object({
  status: z.enum(['pending', 'success', 'warning', 'failure']),
  statusCode: whole.nullable(),
  output: z.string(),
  timeMs: z.number(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

const checkStatusSchema = checkResultSchema.extend({
  id: z.string(),
  name: z.string(),
  service: z.string(),
  task: z.string().nullable(),
  decidesHealth: z.boolean(),
});
export type CheckStatus = z.infer<typeof checkStatusSchema>;

export const outcomeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('done') }),
  // `data` is base64, and empty at the end of the log. `next` is the byte after it.
  z.object({ kind: z.literal('log'), data: z.string(), next: logPositionSchema }),
  z.object({ kind: z.literal('checks'), checks: z.array(checkStatusSchema) }),
  z.object({ kind: z.literal('meta'), fixed: z.record(z.string(), z.string()), dynamic: metaChangesSchema }),
  diskChunkSchema,
  refusalSchema,
  ...execOutcomes,
  ...fileOutcomes,
  ...usageOutcomes,
]);
export type Outcome = z.infer<typeof outcomeSchema>;
export type OutcomeOf<Kind extends Outcome['kind']> = Extract<Outcome, { kind: Kind }>;
