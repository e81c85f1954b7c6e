import { z } from 'zod';
import { affinitySchema, constraintSchema } from './placement.js';
import { restartSchema } from './policies.js';
import { serviceSchema } from './service.js';
import { nanoseconds, text, textMap, whole } from './values.js';

const templateSchema = z.object({
  /** The template's text, unless `SourcePath` names a file in the task's directory. */
  EmbeddedTmpl: text,
  SourcePath: text,
  DestPath: text,
  LeftDelim: text,
  RightDelim: text,
  /** Octal, such as `0644`. */
  Perms: text,
  Uid: whole.nullable(),
  Gid: whole.nullable(),
  /** Its output is lines of `NAME=value` for the task's environment. */
  Envvars: z.boolean(),
  ErrMissingKey: z.boolean(),
  /** It is rendered before the task starts, and not again. */
  Once: z.boolean(),
  ChangeMode: z.enum(['restart', 'noop', 'signal', 'script']),
  ChangeSignal: text,
  ChangeScript: z
    .object({ Command: text, Args: z.array(text), Timeout: nanoseconds, FailOnError: z.boolean() })
    .nullable(),
  /** The longest random wait before the change mode is applied. */
  Splay: nanoseconds,
  /** How long its inputs must be still before it is rendered again, and the most that it waits for that. */
  Wait: z.object({ Min: nanoseconds, Max: nanoseconds }).nullable(),
});

const artifactSchema = z.object({
  GetterSource: text,
  GetterOptions: textMap,
  GetterHeaders: textMap,
  GetterMode: z.enum(['any', 'file', 'dir']),
  GetterInsecure: z.boolean(),
  RelativeDest: text,
  Chown: z.boolean(),
});

const mountSchema = z.object({
  /** A key of the group's `Volumes`. */
  Volume: text,
  Destination: text,
  ReadOnly: z.boolean(),
  PropagationMode: z.enum(['private', 'host-to-task', 'bidirectional']),
  SELinuxLabel: text,
});

export const taskSchema = z.object({
  Name: text,
  Driver: text,
  /** Empty for the driver's default. */
  User: text,
  /** When it ends, the group's other tasks are stopped. */
  Leader: z.boolean(),
  /** Null for a main task. */
  Lifecycle: z.object({ Hook: z.enum(['prestart', 'poststart', 'poststop']), Sidecar: z.boolean() }).nullable(),
  Config: z.record(text, z.unknown()),
  Env: textMap,
  Meta: textMap,
  Constraints: z.array(constraintSchema),
  Services: z.array(serviceSchema),
  Affinities: z.array(affinitySchema),
  Templates: z.array(templateSchema),
  Artifacts: z.array(artifactSchema),
  VolumeMounts: z.array(mountSchema),
  /** The file under `local/` that a dispatched job's payload is written to. */
  DispatchPayload: z.object({ File: text }).nullable(),
  /** `MemoryMaxMB` is 0 if unset, and -1 for no limit. */
  Resources: z.object({ CPU: whole, MemoryMB: whole, MemoryMaxMB: whole }),
  /** The group's policy with the task's own fields on top. */
  RestartPolicy: restartSchema,
  /** Upper case, such as `SIGTERM`, or empty for the driver's default. */
  KillSignal: text,
  KillTimeout: nanoseconds,
  ShutdownDelay: nanoseconds,
  LogConfig: z.object({ MaxFiles: whole, MaxFileSizeMB: whole, Disabled: z.boolean() }),
});

export type TaskSpec = z.infer<typeof taskSchema>;
export type TemplateSpec = z.infer<typeof templateSchema>;
export type ArtifactSpec = z.infer<typeof artifactSchema>;
export type MountSpec = z.infer<typeof mountSchema>;
