import { Fault } from './errors.js';
import { Struct, type Value } from './values.js';

/** A render holds up the whole agent. This many serve a list of 20,000 addresses, usually in well under a second. */
const MAX_STEPS = 2_000_000;
/** Some steps take far longer than others, so processor time is limited too: to less than a node may be silent. */
const MAX_PROCESSOR_MS = 3000;
const STEPS_BETWEEN_TIME_CHECKS = 1024;
const CHARACTERS_PER_STEP = 32;
/** Of the output, and of any string on the way to it. */
export const MAX_TEXT_LENGTH = 8 * 1024 * 1024;
/** Of blocks, of calls to templates, and of values. Far less than would overflow the stack. */
export const MAX_DEPTH = 200;

/** Counts the work of one render, and ends it at the limit. */
export class Meter {
  private steps = 0;
  private checkedAtSteps = 0;
  private readonly startMs: number;

  constructor(private readonly processorMs: () => number) {
    this.startMs = processorMs();
  }

  step(count = 1): void {
    this.steps += count;
    if (this.steps > MAX_STEPS) throw new Fault(`the template takes more than ${MAX_STEPS} steps`);
    if (this.steps - this.checkedAtSteps >= STEPS_BETWEEN_TIME_CHECKS) this.checkTime();
  }

  checkTime(): void {
    this.checkedAtSteps = this.steps;
    if (this.processorMs() - this.startMs <= MAX_PROCESSOR_MS) return;
    throw new Fault(`the template takes more than ${MAX_PROCESSOR_MS / 1000} s of processor time`);
  }

  /** Before making a string of this length. */
  afford(length: number): void {
    if (length > MAX_TEXT_LENGTH) throw new Fault(`the text would be longer than ${MAX_TEXT_LENGTH} characters`);
    this.step(Math.max(length, 0) / CHARACTERS_PER_STEP);
  }

  /** Before going through a whole value, which may hold itself, or one part many times over. */
  weigh(value: Value, depth = 0): void {
    if (depth > MAX_DEPTH) throw new Fault(`a value is nested more than ${MAX_DEPTH} levels deep`);
    // Deep parts cost more, as they are indented or copied once per level.
    this.step(1 + depth / 8);
    if (typeof value === 'string') return this.afford(value.length);
    if (value instanceof Struct) return this.weigh(value.traits.text ?? [...value.fields.values()], depth);
    if (value instanceof Map) for (const key of value.keys()) this.afford(key.length);
    if (value instanceof Map || Array.isArray(value)) for (const part of value.values()) this.weigh(part, depth + 1);
  }
}
