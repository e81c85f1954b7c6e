// The stored form of a job: Nomad's JSON shape with every default filled in. Durations are nanoseconds.
// Only the shape is checked here, since this runs on every log read; `parseJob` holds the rules.
import { z } from 'zod';

const text = z.string();
const whole = z.number();
const nanoseconds = z.number();
const textMap = z.record(text, text);

const constraintSchema = z.object({ LTarget: text, Operand: text, RTarget: text });

const spreadSchema = z.object({
  Attribute: text,
  Weight: whole,
  /** Empty means an even spread. The value `*` stands for every value that is not listed. */
  SpreadTarget: z.array(z.object({ Value: text, Percent: whole })),
});

const portSchema = z.object({
  Label: text,
  /** 0 for a dynamic port. */
  Value: whole,
  /** 0 or -1 when the task listens on the host port itself. */
  To: whole,
  HostNetwork: text,
});

const networkSchema = z.object({
  Mode: z.literal('host'),
  ReservedPorts: z.array(portSchema),
  DynamicPorts: z.array(portSchema),
});

/** `ignore` keeps a check out of the allocation's health. No check warns, so the other two are alike. */
const onUpdateSchema = z.enum(['require_healthy', 'ignore_warnings', 'ignore']);

const checkSchema = z.object({
  Name: text,
  Type: z.enum(['http', 'tcp']),
  /** Never empty: the service's port unless the check names another. */
  PortLabel: text,
  /** `http` or `https`. This, `Method` and `Path` are empty for a tcp check. */
  Protocol: text,
  Method: text,
  Path: text,
  Header: z.record(text, z.array(text)),
  Body: text,
  TLSServerName: text,
  TLSSkipVerify: z.boolean(),
  Interval: nanoseconds,
  Timeout: nanoseconds,
  OnUpdate: onUpdateSchema,
});

const serviceSchema = z.object({
  /** Like the tags and the address, it may hold `${...}` for the node to fill in. */
  Name: text,
  Provider: z.enum(['nomad', 'consul']),
  /** A port label of the group, a literal port number, or empty for no port. */
  PortLabel: text,
  /** Advertised in place of the node's address, unless empty. */
  Address: text,
  AddressMode: z.enum(['auto', 'host']),
  Tags: z.array(text),
  /** A canary registers with these in place of `Tags`, unless there are none. */
  CanaryTags: z.array(text),
  OnUpdate: onUpdateSchema,
  Checks: z.array(checkSchema),
});

const restartSchema = z.object({
  Attempts: whole,
  Interval: nanoseconds,
  Delay: nanoseconds,
  Mode: z.enum(['fail', 'delay']),
});

const rescheduleSchema = z.object({
  Attempts: whole,
  Interval: nanoseconds,
  Delay: nanoseconds,
  DelayFunction: z.enum(['constant', 'exponential', 'fibonacci']),
  MaxDelay: nanoseconds,
  Unlimited: z.boolean(),
});

const updateSchema = z.object({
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

const migrateSchema = z.object({
  MaxParallel: whole,
  /** Read it through `surgeOf`, which also knows the group's meta. */
  MaxSurge: whole,
  HealthCheck: z.enum(['checks', 'task_states']),
  MinHealthyTime: nanoseconds,
  HealthyDeadline: nanoseconds,
});

const disconnectSchema = z.object({
  /** 0 means that an allocation is lost as soon as its node is down. */
  LostAfter: nanoseconds,
  Replace: z.boolean(),
  Reconcile: z.enum(['best_score', 'keep_original', 'keep_replacement', 'longest_running']),
  StopOnClientAfter: nanoseconds.nullable(),
});

const taskSchema = z.object({
  Name: text,
  Driver: text,
  /** For `raw_exec`: `command` and, if given, `work_dir` as strings, `args` and `denied_envvars` as string lists. */
  Config: z.record(text, z.unknown()),
  Env: textMap,
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Services: z.array(serviceSchema),
  Resources: z.object({ CPU: whole, MemoryMB: whole }),
  /** The group's policy with the task's own fields on top. */
  RestartPolicy: restartSchema,
  /** Upper case, such as `SIGTERM`, or empty for the driver's default. */
  KillSignal: text,
  KillTimeout: nanoseconds,
  ShutdownDelay: nanoseconds,
  LogConfig: z.object({ MaxFiles: whole, MaxFileSizeMB: whole, Disabled: z.boolean() }),
});

const groupSchema = z.object({
  Name: text,
  Count: whole,
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Spreads: z.array(spreadSchema),
  /** At most one. */
  Networks: z.array(networkSchema),
  Services: z.array(serviceSchema),
  EphemeralDisk: z.object({ SizeMB: whole }),
  ShutdownDelay: nanoseconds,
  RestartPolicy: restartSchema,
  /** Null for a system job. */
  ReschedulePolicy: rescheduleSchema.nullable(),
  /** Null for a batch job. */
  Update: updateSchema.nullable(),
  /** Null for batch and system jobs. */
  Migrate: migrateSchema.nullable(),
  Disconnect: disconnectSchema.nullable(),
  /** The bounds of `Count`. */
  Scaling: z.object({ Min: whole, Max: whole, Enabled: z.boolean() }).nullable(),
  Tasks: z.array(taskSchema),
});

export const jobSpecSchema = z.object({
  ID: text,
  Name: text,
  Namespace: text,
  Region: text,
  NodePool: text,
  Type: z.enum(['service', 'batch', 'system']),
  Priority: whole,
  Stop: z.boolean(),
  Datacenters: z.array(text),
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Spreads: z.array(spreadSchema),
  TaskGroups: z.array(groupSchema),
});

export type JobSpec = z.infer<typeof jobSpecSchema>;
export type GroupSpec = z.infer<typeof groupSchema>;
export type TaskSpec = z.infer<typeof taskSchema>;
export type ServiceSpec = z.infer<typeof serviceSchema>;
export type CheckSpec = z.infer<typeof checkSchema>;
export type Constraint = z.infer<typeof constraintSchema>;
export type Spread = z.infer<typeof spreadSchema>;
export type PortSpec = z.infer<typeof portSchema>;
export type UpdateSpec = z.infer<typeof updateSchema>;
export type MigrateSpec = z.infer<typeof migrateSchema>;
export type RestartSpec = z.infer<typeof restartSchema>;
export type RescheduleSpec = z.infer<typeof rescheduleSchema>;
export type DisconnectSpec = z.infer<typeof disconnectSchema>;
