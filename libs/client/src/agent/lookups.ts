// What a template reads from the cluster.
import { findingSchema, MAX_NEEDS, needSchema } from '#libs/domain';
import { z } from 'zod';

export const lookupQuestions = [
  z.object({
    method: z.literal('lookup'),
    task: z.string(),
    needs: z.array(needSchema).max(MAX_NEEDS),
    /** The digest of the last reply to the same needs. The API holds its reply until there is another. */
    known: z.string().nullable(),
  }),
] as const;

export const lookupReplies = [
  // One finding for each need, in their order.
  z.object({ kind: z.literal('found'), findings: z.array(findingSchema), digest: z.string() }),
] as const;
