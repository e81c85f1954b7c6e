// What a template reads from the cluster.
import { z } from 'zod';

export const lookupQuestions = [z.object({ method: z.literal('lookup') })] as const;
export const lookupReplies = [z.object({ kind: z.literal('found') })] as const;
