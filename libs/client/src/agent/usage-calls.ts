// What a node and its tasks are using. A percentage of CPU is of one core.
import { z } from 'zod';

const amount = z.number().nonnegative();
const cpu = { userPercent: amount, systemPercent: amount };

const taskUsageSchema = z.object({ task: z.string(), memoryBytes: amount, ...cpu });
export type TaskUsage = z.infer<typeof taskUsageSchema>;

const hostUsageSchema = z.object({
  kind: z.literal('host-usage'),
  uptimeSeconds: amount,
  memory: z.object({ totalBytes: amount, availableBytes: amount }),
  cores: z.array(z.object(cpu)),
  /** The file system that holds the allocations. */
  disk: z.object({
    path: z.string(),
    sizeBytes: amount,
    usedBytes: amount,
    availableBytes: amount,
    inodesUsedPercent: amount,
  }),
});
export type HostUsage = z.infer<typeof hostUsageSchema>;

export const usageCalls = [
  z.object({ method: z.literal('taskUsage') }),
  z.object({ method: z.literal('hostUsage') }),
] as const;

export const usageOutcomes = [
  z.object({ kind: z.literal('task-usage'), tasks: z.array(taskUsageSchema) }),
  hostUsageSchema,
] as const;
