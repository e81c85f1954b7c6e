// A job as clients send it. Every field is optional here; only types and the lengths of lists are checked.
import { z } from 'zod';
import { lenient } from './lenient.js';
import * as limits from './limits.js';
import { unsupportedKeys, type Block } from './unsupported.js';

const text = z.string().optional();
const flag = z.boolean().optional();
const whole = z.number().refine(Number.isSafeInteger, 'expected a whole number below 2^53').optional();
const duration = z
  .number()
  .refine(
    (ns) => Number.isInteger(ns) && ns >= 0 && ns <= limits.MAX_DURATION_NS,
    'expected a duration from 0 to 100 years, in whole nanoseconds',
  )
  .optional();
const texts = z.array(z.string()).optional();
const textMap = z
  .record(
    z.string(),
    z
      .string()
      .nullable()
      .transform((value) => value ?? ''),
  )
  .optional();

function list<Item>(item: z.ZodType<Item>, max: number): z.ZodOptional<z.ZodArray<z.ZodType<Item>>> {
  return z.array(item).max(max, `expected at most ${max} items`).optional();
}

/** Also keeps the block's unsupported fields, whatever they hold, for `reportUnsupported` to find. */
function block<Shape extends z.ZodRawShape>(name: Block, shape: Shape): ReturnType<typeof lenient<Shape>> {
  const unsupported = Object.fromEntries(unsupportedKeys(name).map((key) => [key, z.unknown().optional()]));
  return lenient<Shape>({ ...unsupported, ...shape });
}

const constraint = lenient({ LTarget: text, Operand: text, RTarget: text });
const constraints = list(constraint, limits.MAX_CONSTRAINTS);
const affinities = list(
  lenient({ LTarget: text, Operand: text, RTarget: text, Weight: whole }),
  limits.MAX_CONSTRAINTS,
);
const spread = lenient({
  Attribute: text,
  Weight: whole,
  SpreadTarget: list(lenient({ Value: text, Percent: whole }), limits.MAX_DATACENTERS),
});
const spreads = list(spread, limits.MAX_SPREADS);

const pacing = {
  MaxParallel: whole,
  MaxSurge: whole,
  HealthCheck: text,
  MinHealthyTime: duration,
  HealthyDeadline: duration,
};
const migrate = lenient(pacing);
const update = lenient({
  ...pacing,
  ProgressDeadline: duration,
  Stagger: duration,
  Canary: whole,
  AutoRevert: flag,
  AutoPromote: flag,
});
const retries = { Attempts: whole, Interval: duration, Delay: duration };
const restart = lenient({ ...retries, Mode: text, RenderTemplates: flag });
const reschedule = lenient({ ...retries, DelayFunction: text, MaxDelay: duration, Unlimited: flag });

const port = block('port', { Label: text, Value: whole, To: whole });
const ports = list(port, limits.MAX_PORTS);
const network = block('network', {
  Mode: text,
  Hostname: text,
  DNS: lenient({ Servers: texts, Searches: texts, Options: texts }).optional(),
  ReservedPorts: ports,
  DynamicPorts: ports,
});
const networks = list(network, limits.MAX_PORTS);

const checkRestart = lenient({ Limit: whole, Grace: duration, IgnoreWarnings: flag }).optional();
const check = block('check', {
  Command: text,
  Args: texts,
  TaskName: text,
  CheckRestart: checkRestart,
  SuccessBeforePassing: whole,
  FailuresBeforeCritical: whole,
  Name: text,
  Type: text,
  PortLabel: text,
  AddressMode: text,
  Protocol: text,
  Method: text,
  Path: text,
  Header: z
    .record(
      z.string(),
      z
        .array(z.string())
        .nullable()
        .transform((values) => values ?? []),
    )
    .optional(),
  Body: text,
  TLSServerName: text,
  TLSSkipVerify: flag,
  Interval: duration,
  Timeout: duration,
  OnUpdate: text,
});
const service = block('service', {
  Name: text,
  Provider: text,
  PortLabel: text,
  Address: text,
  AddressMode: text,
  TaskName: text,
  Tags: texts,
  CanaryTags: texts,
  OnUpdate: text,
  CheckRestart: checkRestart,
  Checks: list(check, limits.MAX_CHECKS),
});
const services = list(service, limits.MAX_SERVICES);

const template = block('template', {
  EmbeddedTmpl: text,
  SourcePath: text,
  DestPath: text,
  LeftDelim: text,
  RightDelim: text,
  Perms: text,
  Uid: whole,
  Gid: whole,
  Envvars: flag,
  ErrMissingKey: flag,
  Once: flag,
  ChangeMode: text,
  ChangeSignal: text,
  ChangeScript: lenient({ Command: text, Args: texts, Timeout: duration, FailOnError: flag }).optional(),
  Splay: duration,
  Wait: lenient({ Min: duration, Max: duration }).optional(),
});
const artifact = lenient({
  GetterSource: text,
  GetterOptions: textMap,
  GetterHeaders: textMap,
  GetterMode: text,
  GetterInsecure: flag,
  RelativeDest: text,
  Chown: flag,
});
const mount = lenient({ Volume: text, Destination: text, ReadOnly: flag, PropagationMode: text, SELinuxLabel: text });
const volume = block('volume', {
  Type: text,
  Source: text,
  ReadOnly: flag,
  PerAlloc: flag,
  Sticky: flag,
  AccessMode: text,
});

const task = block('task', {
  Name: text,
  Driver: text,
  User: text,
  Leader: flag,
  Lifecycle: lenient({ Hook: text, Sidecar: flag }).optional(),
  Templates: list(template, limits.MAX_TASK_FILES),
  Artifacts: list(artifact, limits.MAX_TASK_FILES),
  VolumeMounts: list(mount, limits.MAX_TASK_FILES),
  DispatchPayload: lenient({ File: text }).optional(),
  Config: z.record(z.string(), z.unknown()).optional(),
  Env: textMap,
  Meta: textMap,
  Constraints: constraints,
  Affinities: affinities,
  Services: services,
  Resources: block('resources', { CPU: whole, MemoryMB: whole, MemoryMaxMB: whole }).optional(),
  RestartPolicy: restart.optional(),
  KillSignal: text,
  KillTimeout: duration,
  ShutdownDelay: duration,
  LogConfig: block('logs', { MaxFiles: whole, MaxFileSizeMB: whole, Disabled: flag }).optional(),
});

const group = block('group', {
  Name: text,
  Count: whole,
  Meta: textMap,
  Constraints: constraints,
  Affinities: affinities,
  Spreads: spreads,
  Networks: networks,
  Services: services,
  Volumes: z.record(z.string(), volume).optional(),
  EphemeralDisk: lenient({ SizeMB: whole, Sticky: flag, Migrate: flag }).optional(),
  ShutdownDelay: duration,
  RestartPolicy: restart.optional(),
  ReschedulePolicy: reschedule.optional(),
  Update: update.optional(),
  Migrate: migrate.optional(),
  Disconnect: lenient({ LostAfter: duration, Replace: flag, Reconcile: text, StopOnClientAfter: duration }).optional(),
  Scaling: block('scaling', { Min: whole, Max: whole, Enabled: flag }).optional(),
  Tasks: list(task, limits.MAX_TASKS),
});

export const jobInputSchema = block('job', {
  ID: text,
  Name: text,
  Namespace: text,
  Region: text,
  NodePool: text,
  Type: text,
  Periodic: lenient({
    Enabled: flag,
    SpecType: text,
    Spec: text,
    Specs: list(z.string(), limits.MAX_CRONS),
    TimeZone: text,
    ProhibitOverlap: flag,
  }).optional(),
  ParameterizedJob: lenient({ Payload: text, MetaRequired: texts, MetaOptional: texts }).optional(),
  ParentID: text,
  Dispatched: flag,
  DispatchIdempotencyToken: text,
  Payload: z.base64('expected base64').optional(),
  Priority: whole,
  Stop: flag,
  Datacenters: list(z.string(), limits.MAX_DATACENTERS),
  Meta: textMap,
  Constraints: constraints,
  Affinities: affinities,
  Spreads: spreads,
  Update: update.optional(),
  Migrate: migrate.optional(),
  Reschedule: reschedule.optional(),
  TaskGroups: list(group, limits.MAX_GROUPS),
});

export type JobInput = z.output<typeof jobInputSchema>;
export type GroupInput = z.output<typeof group>;
export type TaskInput = z.output<typeof task>;
export type ServiceInput = z.output<typeof service>;
export type CheckInput = z.output<typeof check>;
export type PortInput = z.output<typeof port>;
export type ConstraintInput = z.output<typeof constraint>;
export type SpreadInput = z.output<typeof spread>;
export type UpdateInput = z.output<typeof update>;
export type MigrateInput = z.output<typeof migrate>;
export type RestartInput = z.output<typeof restart>;
export type RescheduleInput = z.output<typeof reschedule>;
export type TemplateInput = z.output<typeof template>;
export type ArtifactInput = z.output<typeof artifact>;
