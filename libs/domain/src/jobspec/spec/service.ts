import { z } from 'zod';
import { nanoseconds, text, whole } from './values.js';

/** `alloc` and `driver` mean the address and port inside the allocation's network or the task's container. */
const addressModeSchema = z.enum(['auto', 'host', 'alloc', 'driver']);

/** `ignore` keeps a check out of the allocation's health. Only a script warns, by exiting with 1. */
const onUpdateSchema = z.enum(['require_healthy', 'ignore_warnings', 'ignore']);

const checkSchema = z.object({
  Name: text,
  Type: z.enum(['http', 'tcp', 'script']),
  /** The service's port unless the check names another. Empty only for a script. */
  PortLabel: text,
  AddressMode: addressModeSchema,
  /** For a script, which runs inside the task that `TaskName` names. */
  Command: text,
  Args: z.array(text),
  /** The task of a script, and the one that `CheckRestart` restarts. Empty means every task of the group. */
  TaskName: text,
  /** The service's, with the check's own fields on top. Null unless its limit is above 0. */
  CheckRestart: z.object({ Limit: whole, Grace: nanoseconds, IgnoreWarnings: z.boolean() }).nullable(),
  /** How many results in a row change the status; 0 and 1 both mean the first. */
  SuccessBeforePassing: whole,
  FailuresBeforeCritical: whole,
  /** `http` or `https`. This, `Method` and `Path` are empty for other checks. */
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

export const serviceSchema = z.object({
  /** Like the tags and the address, it may hold `${...}` for the node to fill in. */
  Name: text,
  Provider: z.enum(['nomad', 'consul']),
  /** A port label of the group, a literal port number, or empty for no port. */
  PortLabel: text,
  /** Advertised in place of the node's address, unless empty. */
  Address: text,
  AddressMode: addressModeSchema,
  /** The task that a group's service belongs to, or empty. A task's own service names that task. */
  TaskName: text,
  Tags: z.array(text),
  /** A canary registers with these in place of `Tags`, unless there are none. */
  CanaryTags: z.array(text),
  OnUpdate: onUpdateSchema,
  Checks: z.array(checkSchema),
});

export type ServiceSpec = z.infer<typeof serviceSchema>;
export type CheckSpec = z.infer<typeof checkSchema>;
