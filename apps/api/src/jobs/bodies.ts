import { z } from 'zod';
import { lenient } from '#libs/domain';
import { flag, note, notSupported, text, whole } from '../wire/fields.js';
import { checkedAs } from '../wire/json-schema.js';

const target = { Region: text, Namespace: text };
const PolicyOverride = notSupported('Sentinel policies');
/** `parseJob` checks it, and lists all that is wrong. */
const Job = checkedAs('Job').optional();

export const validateBody = lenient({ ...target, Job });

export const planBody = lenient({ ...target, Job, Diff: flag, PolicyOverride });

export const registerBody = lenient({
  ...target,
  Job,
  Submission: lenient({
    Source: text,
    Format: text,
    VariableFlags: z.record(z.string(), z.string()).default({}),
    Variables: text,
  }).optional(),
  EnforceIndex: flag,
  JobModifyIndex: whole.default(0),
  PreserveCounts: flag,
  PreserveResources: flag,
  PolicyOverride,
  EvalPriority: notSupported("a priority for an evaluation other than its job's"),
});

export const scaleBody = lenient({
  ...target,
  Count: whole.optional(),
  Target: lenient({ Job: text, Namespace: text, Group: z.string().min(1, 'name the group to scale') }),
  Message: note(text),
  Error: flag,
  Meta: note(z.record(z.string(), z.json())).default({}),
  JobModifyIndex: whole.default(0),
  PolicyOverride,
});

export const revertBody = lenient({
  ...target,
  JobID: text,
  JobVersion: whole,
  EnforcePriorVersion: whole.optional(),
});

export const stabilityBody = lenient({ ...target, JobID: text, JobVersion: whole, Stable: flag });

export const evaluateBody = lenient({
  ...target,
  JobID: text,
  EvalOptions: lenient({ ForceReschedule: flag }).optional(),
});
