import type { z } from 'zod';
import { quote } from '../jobspec/format.js';
import { describePath, isRecord } from '../jobspec/lenient.js';
import type { Interpolator } from '../task/interpolate.js';

/** One line for each fault, which begins with the setting's name. */
export function describeFault(issue: z.core.$ZodIssue): string {
  const setting = describePath(issue.path);
  if (issue.code !== 'unrecognized_keys') return `${setting} ${issue.message}`;
  return `${setting || 'config'} has no setting ${issue.keys.map(quote).join(', ')}`;
}

function filled(value: unknown, fill: Interpolator): unknown {
  if (typeof value === 'string') return fill(value);
  if (Array.isArray(value)) return value.map((item) => filled(item, fill));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [fill(key), filled(member, fill)]));
}

/** A task's settings with every reference filled in. Throws if that makes one invalid. */
export function readConfig<Config>(schema: z.ZodType<Config>, stored: unknown, fill: Interpolator): Config {
  const result = schema.safeParse(filled(stored, fill));
  if (result.success) return result.data;
  throw new Error(result.error.issues.map(describeFault).join('; '));
}
