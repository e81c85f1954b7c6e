import { z } from 'zod';
import { nanoseconds, whole } from './values.js';

export const restartSchema = z.object({
  Attempts: whole,
  Interval: nanoseconds,
  Delay: nanoseconds,
  Mode: z.enum(['fail', 'delay']),
  RenderTemplates: z.boolean(),
});

export const rescheduleSchema = z.object({
  Attempts: whole,
  Interval: nanoseconds,
  Delay: nanoseconds,
  DelayFunction: z.enum(['constant', 'exponential', 'fibonacci']),
  MaxDelay: nanoseconds,
  Unlimited: z.boolean(),
});

export const updateSchema = z.object({
  /** 0 turns deployments off: every copy is replaced at once. */
  MaxParallel: whole,
  /** Read it through `surgeOf`, which also knows the group's meta. */
  MaxSurge: whole,
  HealthCheck: z.enum(['checks', 'task_states', 'manual']),
  MinHealthyTime: nanoseconds,
  HealthyDeadline: nanoseconds,
  /** 0 fails the deployment at the first unhealthy allocation. */
  ProgressDeadline: nanoseconds,
  Stagger: nanoseconds,
  /** A count, or a percentage on a system job. */
  Canary: whole,
  AutoRevert: z.boolean(),
  AutoPromote: z.boolean(),
});

export const migrateSchema = z.object({
  MaxParallel: whole,
  /** Read it through `surgeOf`, which also knows the group's meta. */
  MaxSurge: whole,
  HealthCheck: z.enum(['checks', 'task_states']),
  MinHealthyTime: nanoseconds,
  HealthyDeadline: nanoseconds,
});

export const disconnectSchema = z.object({
  /** 0 means that an allocation is lost as soon as its node is down. */
  LostAfter: nanoseconds,
  Replace: z.boolean(),
  Reconcile: z.enum(['best_score', 'keep_original', 'keep_replacement', 'longest_running']),
  StopOnClientAfter: nanoseconds.nullable(),
});

export type UpdateSpec = z.infer<typeof updateSchema>;
export type MigrateSpec = z.infer<typeof migrateSchema>;
export type RestartSpec = z.infer<typeof restartSchema>;
export type RescheduleSpec = z.infer<typeof rescheduleSchema>;
export type DisconnectSpec = z.infer<typeof disconnectSchema>;
