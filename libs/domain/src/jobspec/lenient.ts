import { z } from 'zod';
import { quote } from './format.js';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * An object schema that reads JSON as Nomad's server does: keys match in any case, null counts as absent,
 * and unknown keys are ignored. Of two spellings of one key, the later wins.
 */
export function lenient<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const spellings = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  return z.preprocess((input) => {
    if (!isRecord(input)) return input;
    const folded: Record<string, unknown> = {};
    for (const [key, value] of Object.entries(input)) {
      const known = spellings.get(key.toLowerCase());
      if (known !== undefined && value !== null && value !== undefined) folded[known] = value;
    }
    return folded;
  }, z.object(shape));
}

/** `TaskGroups[0].Meta["my-key"]` */
export function describePath(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => {
    if (typeof key !== 'string') return `[${String(key)}]`;
    return /^[A-Za-z_]\w{0,63}$/.test(key) ? `.${key}` : `[${quote(key)}]`;
  });
  return steps.join('').replace(/^\./, '');
}

export function describeIssue({ path, message }: z.core.$ZodIssue): string {
  const cause = message.replace(/^Invalid (input|option): /, '').replace('received undefined', 'but it is missing');
  return path.length === 0 ? cause : `${describePath(path)}: ${cause}`;
}

/** One line for each issue, such as `DrainSpec.Deadline: expected number, received string`. */
export function describeIssues(error: z.ZodError): string[] {
  return error.issues.map(describeIssue);
}
