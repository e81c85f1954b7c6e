import { Exhausted } from './errors.js';
import { MAX_EVALUATION_DEPTH, MAX_STEPS, SIZE_PER_STEP } from './limits.js';

/** Counts the work that a file causes, so that no file can stall its reader. */
export class Budget {
  private steps = 0;
  private depth = 0;

  constructor(private readonly maxSteps = MAX_STEPS) {}

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= this.maxSteps) return;
    throw new Exhausted(
      `the file takes more than the limit of ${this.maxSteps} steps to evaluate; make it expand less`,
    );
  }

  spendOnSize(size: number): void {
    this.spend(size / SIZE_PER_STEP);
  }

  /** Every call needs its `leave`, also one that throws. */
  enter(): void {
    if (++this.depth > MAX_EVALUATION_DEPTH) {
      throw new Exhausted(
        `expressions depend on each other more than the limit of ${MAX_EVALUATION_DEPTH} levels deep`,
      );
    }
    this.spend(1);
  }

  leave(): void {
    this.depth--;
  }
}
