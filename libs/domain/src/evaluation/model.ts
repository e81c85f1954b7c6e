import { z } from 'zod';
import { jobTypeSchema } from '../jobspec/index.js';
import { id, instant, jobIdentity, stamps, tally, whole } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

/** Why some copies of a group fit nowhere. */
export const placementFailureSchema = z.object({
  group: id,
  unplaced: whole,
  pool: z.string().optional(),
  nodesInPool: whole,
  /** Ready and eligible, in the job's pool and datacenters. */
  nodesEvaluated: whole,
  /** By datacenter. */
  available: tally,
  /** By constraint. */
  filtered: tally,
  /** By dimension. */
  exhausted: tally,
  /** The same two by node class, if any of those nodes has one. */
  classes: z.object({ filtered: tally, exhausted: tally }).optional(),
});
export type PlacementFailure = z.infer<typeof placementFailureSchema>;

const groupChangesSchema = z.object({
  group: id,
  place: whole,
  stop: whole,
  migrate: whole,
  ignore: whole,
  inPlaceUpdate: whole,
  destructiveUpdate: whole,
  canary: whole,
  preemptions: whole,
});
/** What one round of scheduling does to one group. */
export type GroupChanges = z.infer<typeof groupChangesSchema>;

export const triggerSchema = z.enum([
  'job-register',
  'job-deregister',
  'job-scaling',
  'periodic-job',
  'preemption',
  'node-update',
  'node-drain',
  'alloc-stop',
  'alloc-failure',
  'deployment-watcher',
  'queued-allocs',
  'rebalance',
  'reconnect',
]);
export type Trigger = z.infer<typeof triggerSchema>;

/** Why a job is looked at. */
export interface Cause {
  readonly trigger: Trigger;
  readonly nodeId?: string;
}

export const findingsSchema = z.object({
  id,
  ...jobIdentity,
  jobType: jobTypeSchema,
  jobModifyIndex: whole,
  priority: whole,
  trigger: triggerSchema,
  status: z.enum(['pending', 'blocked', 'complete', 'failed', 'canceled']),
  description: z.string(),
  nodeId: id.nullable(),
  deploymentId: id.nullable(),
  failures: z.array(placementFailureSchema),
  /** Set once a pass has ended. */
  changes: z.array(groupChangesSchema).optional(),
  blockedEvalId: id.nullable(),
  /** Set on the pending evaluation that stands for a delayed reschedule. */
  waitUntilMs: instant.nullable(),
});
export type Findings = z.infer<typeof findingsSchema>;

/** The record of one pass of the scheduler over one job. */
export const evaluationSchema = findingsSchema.extend(stamps);
export type Evaluation = z.infer<typeof evaluationSchema>;

export const evaluationEvents = [record('EvaluationRecorded', 1, { evaluation: findingsSchema })];
export type EvaluationEvent = ValueOf<typeof evaluationEvents>;

export function isOpen({ status }: Findings): boolean {
  return status === 'pending' || status === 'blocked';
}
