import { timeOfDayMs } from '#libs/clock';
import type { Items, Variable, VariableName } from '#libs/domain';
import { stampsOf, type Wire } from '../wire/values.js';

export type Heading = Omit<Variable, 'sealed'>;

export function blankHeading({ namespace, path }: VariableName): Heading {
  return { namespace, path, lock: null, createIndex: 0, modifyIndex: 0, createTimeMs: 0, modifyTimeMs: 0 };
}

/** A lapsed lock stays in the row until the next write, and is not shown. */
export function liveLockOf({ lock }: Heading): Variable['lock'] {
  return lock && lock.lapsesAtMs > timeOfDayMs() ? lock : null;
}

export function variableShape(variable: Heading, items?: Items): Wire {
  const lock = liveLockOf(variable);
  const duration = (ms: number): string => `${ms / 1000}s`;
  return {
    Namespace: variable.namespace,
    Path: variable.path,
    ...stampsOf(variable),
    ...(lock && { Lock: { ID: lock.id, TTL: duration(lock.ttlMs), LockDelay: duration(lock.delayMs) } }),
    ...(items && { Items: Object.fromEntries([...items].sort(([a], [b]) => (a < b ? -1 : 1))) }),
  };
}
