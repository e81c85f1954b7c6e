// The stored form of a job: Nomad's JSON shape with every default filled in. Durations are nanoseconds.
// Only the shape is checked here, since this runs on every log read; `parseJob` holds the rules.
import { z } from 'zod';
import { affinitySchema, constraintSchema, spreadSchema } from './spec/placement.js';
import { disconnectSchema, migrateSchema, rescheduleSchema, restartSchema, updateSchema } from './spec/policies.js';
import { serviceSchema } from './spec/service.js';
import { taskSchema } from './spec/task.js';
import { nanoseconds, text, textMap, whole } from './spec/values.js';

const portSchema = z.object({
  Label: text,
  /** 0 for a dynamic port. */
  Value: whole,
  /** 0 or -1 when the task listens on the host port itself. */
  To: whole,
  HostNetwork: text,
});

const networkSchema = z.object({
  /** With `bridge`, the group's tasks share one network namespace of their own. */
  Mode: z.enum(['host', 'bridge']),
  /** This and `DNS` are for a bridge. */
  Hostname: text,
  DNS: z.object({ Servers: z.array(text), Searches: z.array(text), Options: z.array(text) }).nullable(),
  ReservedPorts: z.array(portSchema),
  DynamicPorts: z.array(portSchema),
});

const volumeSchema = z.object({
  Name: text,
  Type: z.literal('host'),
  /** The name that a node gives the volume. With `PerAlloc`, the copy's index follows it, as in `data[0]`. */
  Source: text,
  ReadOnly: z.boolean(),
  PerAlloc: z.boolean(),
  /** A replacement goes only to the node of the copy that it replaces. */
  Sticky: z.boolean(),
  AccessMode: z.enum([
    '',
    'single-node-reader-only',
    'single-node-writer',
    'single-node-single-writer',
    'single-node-multi-writer',
  ]),
});

const groupSchema = z.object({
  Name: text,
  Count: whole,
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Affinities: z.array(affinitySchema),
  Spreads: z.array(spreadSchema),
  /** At most one. */
  Networks: z.array(networkSchema),
  Services: z.array(serviceSchema),
  Volumes: z.record(text, volumeSchema),
  /** `Migrate` implies `Sticky`. */
  EphemeralDisk: z.object({ SizeMB: whole, Sticky: z.boolean(), Migrate: z.boolean() }),
  ShutdownDelay: nanoseconds,
  RestartPolicy: restartSchema,
  /** Null for system and sysbatch jobs. */
  ReschedulePolicy: rescheduleSchema.nullable(),
  /** Null for batch and sysbatch jobs. */
  Update: updateSchema.nullable(),
  /** Null for all but a service job. */
  Migrate: migrateSchema.nullable(),
  Disconnect: disconnectSchema.nullable(),
  /** The bounds of `Count`. */
  Scaling: z.object({ Min: whole, Max: whole, Enabled: z.boolean() }).nullable(),
  Tasks: z.array(taskSchema),
});

const periodicSchema = z.object({
  Enabled: z.boolean(),
  SpecType: z.literal('cron'),
  /** One cron expression here, or several in `Specs`. */
  Spec: text,
  Specs: z.array(text),
  TimeZone: text,
  ProhibitOverlap: z.boolean(),
});

const parameterizedSchema = z.object({
  Payload: z.enum(['optional', 'required', 'forbidden']),
  MetaRequired: z.array(text),
  MetaOptional: z.array(text),
});

export const jobTypeSchema = z.enum(['service', 'batch', 'system', 'sysbatch']);

export const jobSpecSchema = z.object({
  ID: text,
  Name: text,
  Namespace: text,
  Region: text,
  NodePool: text,
  Type: jobTypeSchema,
  Periodic: periodicSchema.nullable(),
  ParameterizedJob: parameterizedSchema.nullable(),
  /** The periodic or parameterized job that launched this one, or empty. */
  ParentID: text,
  Dispatched: z.boolean(),
  DispatchIdempotencyToken: text,
  /** Base64. */
  Payload: text.nullable(),
  Priority: whole,
  Stop: z.boolean(),
  Datacenters: z.array(text),
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Affinities: z.array(affinitySchema),
  Spreads: z.array(spreadSchema),
  TaskGroups: z.array(groupSchema),
});

export type JobSpec = z.infer<typeof jobSpecSchema>;
export type GroupSpec = z.infer<typeof groupSchema>;
export type PortSpec = z.infer<typeof portSchema>;
export type JobType = z.infer<typeof jobTypeSchema>;
export type NetworkSpec = z.infer<typeof networkSchema>;
export type VolumeSpec = z.infer<typeof volumeSchema>;
export type PeriodicSpec = z.infer<typeof periodicSchema>;
export type { Affinity, Constraint, Spread } from './spec/placement.js';
export type { DisconnectSpec, MigrateSpec, RescheduleSpec, RestartSpec, UpdateSpec } from './spec/policies.js';
export type { CheckSpec, ServiceSpec } from './spec/service.js';
export type { ArtifactSpec, MountSpec, TaskSpec, TemplateSpec } from './spec/task.js';
