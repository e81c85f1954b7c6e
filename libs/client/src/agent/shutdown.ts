// What an agent asks about its own node. Its connection says which node that is, so it needs no token.
import { drainSpecSchema } from '#libs/domain';
import { z } from 'zod';

export const shutdownQuestions = [
  z.object({ method: z.literal('drainForShutdown'), spec: drainSpecSchema }),
  // Answered once the node is no longer draining.
  z.object({ method: z.literal('awaitDrain') }),
  z.object({ method: z.literal('returnFromShutdown') }),
] as const;

export const shutdownReplies = [z.object({ kind: z.literal('settled') })] as const;
