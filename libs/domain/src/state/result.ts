import { z } from 'zod';
import { id, whole } from '../schema/fields.js';

const refusal = z.object({
  ok: z.literal(false),
  code: z.enum(['invalid', 'forbidden', 'not-found', 'conflict', 'too-large', 'internal']),
  message: z.string(),
});
export type Refusal = z.infer<typeof refusal>;

const answer = z.object({
  ok: z.literal(true),
  /** The evaluation that a command about one job made. */
  evalId: id.optional(),
  /** The evaluations that a command about a node made. */
  evalIds: z.array(id).optional(),
  jobModifyIndex: whole.optional(),
  revertedJobVersion: whole.optional(),
  /** The id of a new drain operation, rebalance or launched job. */
  createdId: id.optional(),
  /** What became of each object of an import, in order. */
  outcomes: z.array(z.object({ status: z.enum(['imported', 'unchanged', 'refused']), note: z.string() })).optional(),
  /** Garbage collection reached its limit for one commit: ask again. */
  more: z.boolean().optional(),
});
export type Answer = z.infer<typeof answer>;

export const resultSchema = z.discriminatedUnion('ok', [answer, refusal]);
export type Result = Answer | Refusal;

export const DONE: Answer = { ok: true };

export function refuse(code: Refusal['code'], message: string): Refusal {
  return { ok: false, code, message };
}
