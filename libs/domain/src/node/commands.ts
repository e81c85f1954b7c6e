import { z } from 'zod';
import { allocationReportSchema } from '../allocation/report.js';
import { drainSpecSchema } from '../drain/model.js';
import { id, labels, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { nodeProfileSchema } from './model.js';

export const nodeCommands = [
  // The reports come with it, so that a returning node is ready only once its allocations are accounted for.
  record('RegisterNode', 1, {
    nodeId: id,
    secretHash: id,
    profile: nodeProfileSchema,
    reports: z.array(allocationReportSchema),
  }),
  record('SetEligibility', 1, { nodeId: id, eligible: z.boolean() }),
  record('SetNodeMeta', 1, { nodeId: id, meta: labels, modifyIndex: whole }),
  record('DrainForShutdown', 1, { nodeId: id, spec: drainSpecSchema }),
  record('ReturnFromShutdown', 1, { nodeId: id }),
  record('EvaluateNode', 1, { nodeId: id }),
  record('PurgeNode', 1, { nodeId: id }),
];
export type NodeCommand = ValueOf<typeof nodeCommands>;
