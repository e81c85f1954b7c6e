import { timeOfDayMs } from '#libs/clock';
import { liveLockOf, type Items, type Variable, type VariableName } from '#libs/domain';
import { stampsOf, type Wire } from '../wire/values.js';

export type Heading = Omit<Variable, 'sealed'>;

export function blankHeading({ namespace, path }: VariableName): Heading {
  return { namespace, path, lock: null, createIndex: 0, modifyIndex: 0, createTimeMs: 0, modifyTimeMs: 0 };
}

export function variableShape(variable: Heading, items?: Items): Wire {
  const lock = liveLockOf(variable, timeOfDayMs());
  const duration = (ms: number): string => `${ms / 1000}s`;
  return {
    Namespace: variable.namespace,
    Path: variable.path,
    ...stampsOf(variable),
    ...(lock && { Lock: { ID: lock.id, TTL: duration(lock.ttlMs), LockDelay: duration(lock.delayMs) } }),
    ...(items && { Items: Object.fromEntries([...items].sort(([a], [b]) => (a < b ? -1 : 1))) }),
  };
}
