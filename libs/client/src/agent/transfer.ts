// How a migrating disk reaches its next node.
import { z } from 'zod';

export const transferQuestions = [z.object({ method: z.literal('readDisk') })] as const;
export const transferReplies = [z.object({ kind: z.literal('disk') })] as const;
