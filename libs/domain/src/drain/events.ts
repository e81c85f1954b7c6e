import { z } from 'zod';
import { id, instant, labels, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { drainSpecSchema, signature } from './model.js';

export const drainEvents = [
  record('DrainSet', 1, {
    nodeId: id,
    drainId: id,
    spec: drainSpecSchema,
    forceAtMs: instant.nullable(),
    meta: labels,
    ...signature,
  }),
  record('DrainForced', 1, { nodeId: id }),
  record('DrainCancelled', 1, { nodeId: id, markEligible: z.boolean(), meta: labels, ...signature }),
  record('DrainCompleted', 1, { nodeId: id }),
  record('DrainOperationStarted', 1, {
    operationId: id,
    nodeIds: z.array(id),
    selection: z.string(),
    maxNodes: whole,
    spec: drainSpecSchema,
    meta: labels,
    ...signature,
  }),
  record('DrainOperationEnded', 1, { operationId: id, status: z.enum(['complete', 'canceled']) }),
];
export type DrainEvent = ValueOf<typeof drainEvents>;
