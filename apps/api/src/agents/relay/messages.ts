// What API instances say to each other on the relay topic. An instance goes by its public key.
import { z } from 'zod';
import { callSchema, outcomeSchema } from '#libs/client';
import { family, record, type ValueOf } from '#libs/domain';

const instance = z.string();
const callId = z.number().int().nonnegative();

const postKinds = [
  record('NodesSought', 1, { nodeIds: z.array(z.string()) }),
  record('NodesHeld', 1, { by: instance, nodeIds: z.array(z.string()) }),
  record('Sealed', 1, { from: instance, to: instance, box: z.string() }),
];
/** What anyone who can read the topic sees. */
export const posts = family('relay post', postKinds);
export type Post = ValueOf<typeof postKinds>;

const letterKinds = [
  record('Call', 1, { callId, nodeId: z.string(), allocId: z.string(), call: callSchema }),
  // Null if the node is no longer there, and so was asked nothing.
  record('Answer', 1, { callId, outcome: outcomeSchema.nullable() }),
];
/** What a sealed box holds. */
export const letters = family('relay letter', letterKinds);
export type Letter = ValueOf<typeof letterKinds>;
