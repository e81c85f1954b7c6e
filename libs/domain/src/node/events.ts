import { z } from 'zod';
import { id } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { nodeProfileSchema, nodeStatusSchema } from './model.js';

export const nodeEvents = [
  record('NodeRegistered', 1, {
    nodeId: id,
    secretHash: id,
    profile: nodeProfileSchema,
    /** When the event does not say, it did not. */
    createdPool: z.boolean().default(false),
  }),
  record('NodeStatusChanged', 1, { nodeId: id, status: nodeStatusSchema }),
  record('NodeAwaitsPool', 1, { nodeId: id, pool: id, region: id }),
  record('EligibilitySet', 1, { nodeId: id, eligible: z.boolean() }),
  record('NodePurged', 1, { nodeId: id }),
];
export type NodeEvent = ValueOf<typeof nodeEvents>;
