import type { Clock } from './clock.js';
import type { Random } from './random.js';

/** What every part of a run shares. */
export interface Surroundings {
  readonly clock: Clock;
  readonly random: Random;
  /** While true, messages are lost, late and repeated, and tasks misbehave. */
  stormy: boolean;
}

export const NODE_TIMEOUT_MS = 8000;

/** A trip through a topic: mostly quick, and in a storm sometimes very slow. */
export function latencyMs({ random, stormy }: Surroundings): number {
  return stormy && random.chance(0.04) ? random.between(100, 2500) : random.between(1, 15);
}

/** A broken promise. `kind` is its number in docs/simulator.md. */
export class Violation extends Error {
  constructor(
    readonly kind: number,
    message: string,
  ) {
    super(`kind ${kind}: ${message}`);
  }
}

export function ensure(holds: unknown, kind: number, describe: () => string): asserts holds {
  if (!holds) throw new Violation(kind, describe());
}
