import { z } from 'zod';
import { indexes } from '../schema/fields.js';
import { record, type ValueOf } from '../schema/versioned.js';

const settings = z.object({
  /** For pools that name none. */
  algorithm: z.enum(['binpack', 'spread']),
  /** Whether `memory_max` counts, in pools that do not say. */
  memoryOversubscription: z.boolean(),
  rejectJobs: z.boolean(),
  /** Whether jobs of each type may evict work of a lower priority. */
  preemption: z.object({ service: z.boolean(), batch: z.boolean(), system: z.boolean(), sysbatch: z.boolean() }),
});
export type SchedulerSettings = z.infer<typeof settings>;

export const schedulerSchema = settings.extend(indexes);
export type Scheduler = z.infer<typeof schedulerSchema>;

/** Nomad's defaults, which hold from the region's first commit until an operator changes them. */
export const DEFAULT_SCHEDULER: Scheduler = {
  algorithm: 'binpack',
  memoryOversubscription: false,
  rejectJobs: false,
  preemption: { service: false, batch: false, system: true, sysbatch: false },
  createIndex: 1,
  modifyIndex: 1,
};

export const schedulerCommands = [record('ConfigureScheduler', 1, { settings, enforceIndex: z.number().nullable() })];
export const schedulerEvents = [record('SchedulerConfigured', 1, { settings })];
export type SchedulerCommand = ValueOf<typeof schedulerCommands>;
export type SchedulerEvent = ValueOf<typeof schedulerEvents>;
