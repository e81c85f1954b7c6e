import { z } from 'zod';
import { id, jobName, stamps } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const rebalanceMoveSchema = z.object({
  allocId: id,
  ...jobName,
  group: id,
  nodeId: id,
  targetNodeId: id,
  reason: z.string(),
});
export type RebalanceMove = z.infer<typeof rebalanceMoveSchema>;

/** The moves that restore a pool's constraints and spread. The drainer makes them, within the budget. */
export const rebalanceSchema = z.object({
  id,
  pool: id,
  status: z.enum(['running', 'complete', 'canceled']),
  moves: z.array(rebalanceMoveSchema),
  ...stamps,
});
export type Rebalance = z.infer<typeof rebalanceSchema>;

export const rebalanceCommands = [
  // `stateful` lets it move groups that have a sticky disk or a volume.
  record('StartRebalance', 1, { pool: id, stateful: z.boolean() }),
  record('CancelRebalance', 1, { pool: id }),
];
export const rebalanceEvents = [
  record('RebalanceStarted', 1, { rebalanceId: id, pool: id, moves: z.array(rebalanceMoveSchema) }),
  record('RebalanceEnded', 1, { rebalanceId: id, status: z.enum(['complete', 'canceled']) }),
];
export type RebalanceEvent = ValueOf<typeof rebalanceEvents>;
export type RebalanceCommand = ValueOf<typeof rebalanceCommands>;
