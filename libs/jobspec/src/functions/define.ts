import type { Budget } from '../hcl/budget.js';
import { asEntries, asInteger, asItems, asNumber, asString } from '../hcl/convert.js';
import { Fatal, HclError, Problem } from '../hcl/errors.js';
import type { HclNumber } from '../hcl/number.js';
import type { HclFunction } from '../hcl/scope.js';
import { normalized, type Value } from '../hcl/value.js';

export type FunctionTable = Readonly<Record<string, HclFunction>>;

/** The arguments of one call, converted on demand. */
export class Arguments {
  constructor(
    readonly values: readonly Value[],
    readonly budget: Budget,
  ) {}

  value(index: number): Value {
    return this.values[index] ?? null;
  }

  as<Result>(index: number, read: (value: Value) => Result): Result {
    try {
      return read(this.value(index));
    } catch (error) {
      if (!(error instanceof Problem) || error instanceof Fatal) throw error;
      throw new Problem(`argument ${index + 1}: ${error.message}`);
    }
  }

  /** All from `first` on. */
  rest<Result>(first: number, read: (value: Value) => Result): Result[] {
    return this.values.slice(first).map((_, index) => this.as(first + index, read));
  }

  text(index: number): string {
    return this.as(index, asString);
  }

  number(index: number): HclNumber {
    return this.as(index, asNumber);
  }

  whole(index: number, least = -Infinity, most = Infinity): number {
    const whole = Number(this.as(index, asInteger));
    if (whole >= least && whole <= most) return whole;
    const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
    throw new Problem(`argument ${index + 1} must be ${range}, not ${whole}`);
  }

  items(index: number): readonly Value[] {
    return this.as(index, asItems);
  }

  entries(index: number): ReadonlyMap<string, Value> {
    return this.as(index, asEntries);
  }
}

type Arity = number | readonly [least: number, most: number];

export function define(arity: Arity, run: (args: Arguments) => Value, options?: { shallow: boolean }): HclFunction {
  const [minArgs, maxArgs] = typeof arity === 'number' ? [arity, arity] : arity;
  const call = (values: readonly Value[], budget: Budget): Value => {
    const result = run(new Arguments(values, budget));
    return typeof result === 'string' && !options?.shallow ? normalized(result) : result;
  };
  return { minArgs, maxArgs, call, ...options };
}

/** A function from one string to a value. */
export function onText(run: (text: string, budget: Budget) => Value): HclFunction {
  return define(1, (args) => run(args.text(0), args.budget));
}

/** Runs a library on a user's input, so that what it throws is the input's problem. */
export function explaining<Result>(subject: string, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (error instanceof HclError && error.fatal) throw new Fatal(`${subject}: ${error.message}`);
    // Node's own errors are not instances of this realm's Error everywhere.
    const [cause] = String(error)
      .replace(/^\w*Error: /, '')
      .split('\n', 1);
    throw new Problem(`${subject}: ${cause}`);
  }
}
