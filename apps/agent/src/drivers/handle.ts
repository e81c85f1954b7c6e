import { z } from 'zod';

const whole = z.number().int().nonnegative();

export const processIdentitySchema = z.object({ pid: whole, boot: z.string(), started: z.number() });

const processHandleSchema = z.object({
  driver: z.enum(['raw_exec', 'exec']),
  id: z.string(),
  wrapper: processIdentitySchema,
  /** The directories of its cgroup, one for each hierarchy. */
  cgroups: z.array(z.string()),
  /** Its address in the group's network. */
  address: z.string().nullable(),
});
export type ProcessHandle = z.infer<typeof processHandleSchema>;

const containerHandleSchema = z.object({
  driver: z.literal('docker'),
  /** The container's. */
  id: z.string(),
  /** The engine's address, so that the run is found whatever flags the next agent has. */
  engine: z.string(),
  logs: z.enum(['none', 'streams', 'terminal']),
  prefersIpv6: z.boolean(),
  address: z.string().nullable(),
});
export type ContainerHandle = z.infer<typeof containerHandleSchema>;

/** All that the store needs to find a run again. `id` differs from run to run. */
export const runHandleSchema = z.discriminatedUnion('driver', [processHandleSchema, containerHandleSchema]);
export type RunHandle = z.infer<typeof runHandleSchema>;
