import { z } from 'zod';
import { id, jobIdentity, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';
import { deploymentOutcomeSchema, groupGoalSchema } from './model.js';

export const deploymentEvents = [
  record('DeploymentStarted', 1, {
    deploymentId: id,
    ...jobIdentity,
    jobVersion: whole,
    jobModifyIndex: whole,
    priority: whole.optional(),
    goals: z.array(groupGoalSchema),
  }),
  // A system job's size follows its nodes.
  record('DeploymentResized', 1, { deploymentId: id, group: id, desiredTotal: whole, desiredCanaries: whole }),
  record('DeploymentPromoted', 1, { deploymentId: id, groups: z.array(id), canaryIds: z.array(id) }),
  record('DeploymentPaused', 1, { deploymentId: id, paused: z.boolean() }),
  record('DeploymentEnded', 1, {
    deploymentId: id,
    status: z.enum(['successful', 'failed', 'cancelled']),
    outcome: deploymentOutcomeSchema,
  }),
];
export type DeploymentEvent = ValueOf<typeof deploymentEvents>;
