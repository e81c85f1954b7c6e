import { z } from 'zod';
import { id, labels, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { drainSpecSchema, signature } from './model.js';

/** What the drainer proposes. The writer checks each step again, and passes over one that no longer holds. */
export const drainStepSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('migrate'), allocId: id }),
  z.object({ kind: z.literal('complete-drain'), nodeId: id }),
  z.object({ kind: z.literal('advance-operation'), operationId: id }),
  z.object({ kind: z.literal('complete-rebalance'), rebalanceId: id }),
]);
export type DrainStep = z.infer<typeof drainStepSchema>;

export const drainCommands = [
  record('SetDrain', 1, { nodeId: id, spec: drainSpecSchema, meta: labels, ...signature }),
  record('CancelDrain', 1, { nodeId: id, markEligible: z.boolean(), meta: labels, ...signature }),
  record('StartDrainOperation', 1, {
    nodeIds: z.array(id),
    selection: z.string(),
    maxNodes: whole,
    spec: drainSpecSchema,
    meta: labels,
    ...signature,
  }),
  record('CancelDrainOperation', 1, { operationId: id, markEligible: z.boolean(), ...signature }),
  record('TakeDrainSteps', 1, { steps: z.array(drainStepSchema) }),
];
export type DrainCommand = ValueOf<typeof drainCommands>;
