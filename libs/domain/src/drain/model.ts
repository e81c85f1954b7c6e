import { z } from 'zod';
import { id, instant, labels, stamps, whole } from '../schema/fields.js';

/** The accessor of the token that asked, if one did. */
export const signature = { accessorId: id.optional() };

export const drainSpecSchema = z.object({
  /** Above zero, the time allowed; zero, no deadline; below zero, force. */
  deadlineMs: z.number(),
  ignoreSystemJobs: z.boolean(),
});
export type DrainSpec = z.infer<typeof drainSpecSchema>;

export const drainSchema = drainSpecSchema.extend({
  id,
  startedAtMs: instant,
  forceAtMs: instant.nullable(),
  /** Whether the deadline has overridden the budget for any allocation. */
  forced: z.boolean(),
});
export type Drain = z.infer<typeof drainSchema>;

export const lastDrainSchema = z.object({
  status: z.enum(['draining', 'complete', 'canceled']),
  startedAtMs: instant,
  updatedAtMs: instant,
  meta: labels,
  ...signature,
});
export type LastDrain = z.infer<typeof lastDrainSchema>;

/** One request to drain several nodes, `maxNodes` at a time. */
export const drainOperationSchema = z.object({
  id,
  status: z.enum(['draining', 'complete', 'canceled']),
  /** How the nodes were named, for people to read. */
  selection: z.string(),
  maxNodes: whole,
  spec: drainSpecSchema,
  meta: labels,
  ...signature,
  nodes: z.array(
    z.object({
      nodeId: id,
      status: z.enum(['waiting', 'draining', 'complete', 'canceled']),
      /** A cancel gives eligibility back only to nodes that had it. */
      wasEligible: z.boolean(),
    }),
  ),
  ...stamps,
});
export type DrainOperation = z.infer<typeof drainOperationSchema>;
