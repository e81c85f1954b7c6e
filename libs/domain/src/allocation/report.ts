import { z } from 'zod';
import { id, instant, whole } from '../schema/fields.js';

/** A task keeps its latest events, as in Nomad. */
export const MAX_TASK_EVENTS = 10;
/** Bounds a report, so that many fit in one commit. */
export const MAX_REPORT_TEXT = 1024;

const text = z.string().max(MAX_REPORT_TEXT);
/** Within the years that RFC 3339 can write. */
export const reportedTime = instant.min(0).max(Date.UTC(9999, 0));

export const taskEventSchema = z.object({
  /** Nomad's names: `Received`, `Started`, `Terminated`... */
  type: text,
  timeMs: reportedTime,
  message: text,
  exitCode: z.number().int().optional(),
  signal: z.number().int().optional(),
  failsTask: z.boolean().optional(),
});
export type TaskEvent = z.infer<typeof taskEventSchema>;

export const taskStateSchema = z.object({
  name: id,
  state: z.enum(['pending', 'running', 'dead']),
  failed: z.boolean(),
  restarts: whole,
  startedAtMs: reportedTime.nullable(),
  finishedAtMs: reportedTime.nullable(),
  lastRestartMs: reportedTime.nullable(),
  events: z.array(taskEventSchema).max(MAX_TASK_EVENTS),
});
export type TaskState = z.infer<typeof taskStateSchema>;

export const serviceInstanceSchema = z.object({
  name: text,
  /** Null for a group's service. */
  task: id.nullable(),
  portLabel: text,
  address: text,
  port: whole,
  tags: z.array(text),
  /** Set while those are its `canary_tags`. */
  asCanary: z.boolean().optional(),
  /** Whether all its checks pass; true if it has none. */
  passing: z.boolean(),
});
export type ServiceInstance = z.infer<typeof serviceInstanceSchema>;

/** All that a node knows of one allocation. Each report replaces the last. */
export const allocationReportSchema = z.object({
  allocId: id,
  /** Rises with each change, so that a late report cannot undo a newer one. */
  seq: whole,
  /** `complete` and `failed` mean that no process is left. */
  status: z.enum(['pending', 'running', 'complete', 'failed']),
  description: text,
  /** Every task is running now and, where health goes by checks, every check passes. */
  serving: z.boolean(),
  /** The verdict for one round of the health watch. False may later turn true, if the copy recovers. */
  health: z.object({ round: whole, healthy: z.boolean() }).nullable(),
  tasks: z.array(taskStateSchema),
  services: z.array(serviceInstanceSchema),
});
export type AllocationReport = z.infer<typeof allocationReportSchema>;
