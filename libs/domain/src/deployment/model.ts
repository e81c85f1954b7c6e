import { z } from 'zod';
import { id, instant, jobIdentity, stamps, whole } from '../schema/fields.js';

export const groupGoalSchema = z.object({
  group: id,
  desiredTotal: whole,
  desiredCanaries: whole,
  judgedByHand: z.boolean(),
  autoPromote: z.boolean(),
  autoRevert: z.boolean(),
  /** Zero: the first unhealthy allocation fails the deployment instead. */
  progressDeadlineMs: z.number(),
  /** What the group ran before. New slots get this version while the deployment is held back. */
  baseVersion: whole.nullable(),
});
export type GroupGoal = z.infer<typeof groupGoalSchema>;

const deploymentGroup = groupGoalSchema.extend({ promoted: z.boolean(), progressAtMs: instant });
export type DeploymentGroup = z.infer<typeof deploymentGroup>;

export const groupTallySchema = z.object({
  group: id,
  placed: whole,
  healthy: whole,
  unhealthy: whole,
  canaryIds: z.array(id),
});
export type GroupTally = z.infer<typeof groupTallySchema>;

export const deploymentOutcomeSchema = z.object({
  reason: z.enum(['healthy', 'progress-deadline', 'unhealthy', 'operator', 'newer-version', 'job-stopped']),
  revertedTo: whole.nullable(),
  /** The last count. While a deployment is active, its counts are derived from its allocations. */
  tallies: z.array(groupTallySchema),
});
export type DeploymentOutcome = z.infer<typeof deploymentOutcomeSchema>;

export const deploymentSchema = z.object({
  id,
  ...jobIdentity,
  jobVersion: whole,
  jobModifyIndex: whole,
  priority: whole.optional(),
  status: z.enum(['running', 'paused', 'successful', 'failed', 'cancelled']),
  groups: z.array(deploymentGroup),
  /** The canaries that were promoted, which no longer say so themselves. */
  promotedIds: z.array(id),
  outcome: deploymentOutcomeSchema.nullable(),
  /** `modifyIndex` also moves when the derived counts change. */
  ...stamps,
});
export type Deployment = z.infer<typeof deploymentSchema>;

export function isActive({ status }: Deployment): boolean {
  return status === 'running' || status === 'paused';
}

export function awaitsPromotion(group: DeploymentGroup): boolean {
  return group.desiredCanaries > 0 && !group.promoted;
}
