import { z } from 'zod';
import { id } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

export const deploymentCommands = [
  /** Null promotes every group. */
  record('PromoteDeployment', 1, { deploymentId: id, groups: z.array(id).nullable() }),
  record('FailDeployment', 1, { deploymentId: id }),
  record('PauseDeployment', 1, { deploymentId: id, paused: z.boolean() }),
  record('JudgeAllocations', 1, { deploymentId: id, healthyIds: z.array(id), unhealthyIds: z.array(id) }),
];
export type DeploymentCommand = ValueOf<typeof deploymentCommands>;
