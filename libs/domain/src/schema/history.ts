import type { z } from 'zod';
import { FIRST_LEVEL } from './level.js';

/** Bytes that cannot be read. A reader of the log stops on this; it never skips the record. */
export class DecodeError extends Error {
  override readonly name = 'DecodeError';
}

/** When the version after a step may be written, and what is written until then. */
export interface Arrival {
  readonly level: number;
  /** The step, backwards. A value that does not come back the same from both is refused, so this may drop anything. */
  readonly lower?: (newer: Readonly<Record<string, unknown>>) => object;
}

/** Lifts a value of version `from` to the next. */
export interface Upcaster extends Arrival {
  readonly from: number;
  readonly schema: z.ZodType;
  readonly lift: (old: unknown) => object;
}

export function upcaster<Old>(
  from: number,
  schema: z.ZodType<Old>,
  lift: (old: Old) => object,
  arrival: Arrival = { level: FIRST_LEVEL },
): Upcaster {
  return { from, schema, lift: (old) => lift(schema.parse(old)), ...arrival };
}

export interface History {
  readonly type: string;
  readonly version: number;
  /** Oldest first, one for each earlier version. */
  readonly upcasters: readonly Upcaster[];
  /** The format level of version 1, unless that is the first. */
  readonly level?: number;
}

export function levelOfVersion({ upcasters, level = FIRST_LEVEL }: History, version: number): number {
  return upcasters.find((step) => step.from === version - 1)?.level ?? level;
}

/** The version that is written at a format level. */
export function versionAt({ version, upcasters }: History, level: number): number {
  return upcasters.find((step) => step.level > level)?.from ?? version;
}

export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
}
