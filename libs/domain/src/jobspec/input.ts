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
const restart = block('restart', { ...retries, Mode: text });
const reschedule = lenient({ ...retries, DelayFunction: text, MaxDelay: duration, Unlimited: flag });

const port = block('port', { Label: text, Value: whole, To: whole });
const ports = list(port, limits.MAX_PORTS);
const network = block('network', { ReservedPorts: ports, DynamicPorts: ports });
const networks = list(network, limits.MAX_PORTS);

const check = block('check', {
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
  Checks: list(check, limits.MAX_CHECKS),
});
const services = list(service, limits.MAX_SERVICES);

const task = block('task', {
  Name: text,
  Driver: text,
  Config: z.record(z.string(), z.unknown()).optional(),
  Env: textMap,
  Meta: textMap,
  Constraints: constraints,
  Services: services,
  Resources: block('resources', { CPU: whole, MemoryMB: whole, MemoryMaxMB: whole, Networks: networks }).optional(),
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
  Spreads: spreads,
  Networks: networks,
  Services: services,
  EphemeralDisk: block('disk', { SizeMB: whole }).optional(),
  ShutdownDelay: duration,
  RestartPolicy: restart.optional(),
  ReschedulePolicy: reschedule.optional(),
  Update: update.optional(),
  Migrate: migrate.optional(),
  Disconnect: lenient({ LostAfter: duration, Replace: flag, Reconcile: text, StopOnClientAfter: duration }).optional(),
  MaxClientDisconnect: duration,
  StopAfterClientDisconnect: duration,
  PreventRescheduleOnLost: flag,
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
  Priority: whole,
  Stop: flag,
  Datacenters: list(z.string(), limits.MAX_DATACENTERS),
  Meta: textMap,
  Constraints: constraints,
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
