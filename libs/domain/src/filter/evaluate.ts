import { quote } from '../jobspec/format.js';
import { isRecord } from '../jobspec/lenient.js';
import { FilterError, type Expression, type Quantifier, type Selector } from './syntax.js';

/** For all the subjects of one filter together: nested quantifiers multiply. It lasts 2 s at the very worst. */
export const MAX_FILTER_STEPS = 2_000_000;
/** How many characters a search, or one instruction of a regular expression, gets through in the time of a step. */
const CHARACTERS_PER_STEP = 16;

const BOOLEANS = new Map([
  ...['1', 't', 'T', 'true', 'True', 'TRUE'].map((text) => [text, true] as const),
  ...['0', 'f', 'F', 'false', 'False', 'FALSE'].map((text) => [text, false] as const),
]);

/** A value, and whether its keys are users' own, so that a missing one is no mistake. */
interface Place {
  readonly value: unknown;
  readonly isMap: boolean;
}
interface Binding extends Place {
  readonly name: string;
  readonly outer: Binding | null;
}

export class Evaluator {
  private steps = 0;

  constructor(private readonly mapFields: ReadonlySet<string>) {}

  holds(expression: Expression, subject: object, bound: Binding | null = null): boolean {
    this.spend(1);
    switch (expression.kind) {
      case 'and':
        return expression.parts.every((part) => this.holds(part, subject, bound));
      case 'or':
        return expression.parts.some((part) => this.holds(part, subject, bound));
      case 'not':
        return !this.holds(expression.part, subject, bound);
      case 'any':
      case 'all':
        return this.quantify(expression, subject, bound);
      default:
        return this.compare(expression, this.resolve(expression.selector, subject, bound));
    }
  }

  private compare(
    expression: Exclude<Extract<Expression, { selector: Selector }>, Quantifier>,
    actual: unknown,
  ): boolean {
    const { kind, selector } = expression;
    if (actual === null || actual === undefined) return kind === 'nil' || kind === 'empty';
    switch (expression.kind) {
      case 'nil':
        return false;
      case 'empty':
        return (typeof actual === 'string' ? actual : this.entriesOf(actual, selector)).length === 0;
      case 'equals':
        return equals(actual, expression.value, selector);
      case 'contains':
        return this.contains(actual, expression.value, selector);
      case 'matches':
        if (typeof actual !== 'string') throw mismatch(selector, 'is not text, so it cannot match a pattern');
        this.spend((actual.length * expression.pattern.programSize()) / CHARACTERS_PER_STEP);
        return expression.pattern.matcher(actual).find();
    }
  }

  private contains(actual: unknown, value: string, selector: Selector): boolean {
    if (isRecord(actual)) return Object.hasOwn(actual, value);
    if (typeof actual !== 'string')
      return this.entriesOf(actual, selector).some(([, item]) => equals(item, value, selector));
    this.spend(actual.length / CHARACTERS_PER_STEP);
    return actual.includes(value);
  }

  private quantify({ kind, selector, names, body }: Quantifier, subject: object, outer: Binding | null): boolean {
    const collection = this.resolve(selector, subject, outer) ?? [];
    const entries = this.entriesOf(collection, selector);
    const test = ([key, item]: [string | number, unknown]): boolean => {
      const values = names.length === 1 && Array.isArray(collection) ? [item] : [key, item];
      const bound = names.reduce<Binding | null>(
        (inner, name, at) => ({ name, value: values[at], isMap: false, outer: inner }),
        outer,
      );
      return this.holds(body, subject, bound);
    };
    return kind === 'any' ? entries.some(test) : entries.every(test);
  }

  private entriesOf(collection: unknown, selector: Selector): [string | number, unknown][] {
    if (typeof collection !== 'object' || collection === null) throw mismatch(selector, 'is neither a list nor a map');
    const entries = Array.isArray(collection) ? [...collection.entries()] : Object.entries(collection);
    this.spend(entries.length);
    return entries as [string | number, unknown][];
  }

  /** Undefined for what this subject happens to lack: a map's key, a list's item, or anything below a null. */
  private resolve(selector: Selector, subject: object, bound: Binding | null): unknown {
    let binding = bound;
    while (binding && binding.name !== selector[0]) binding = binding.outer;
    let { value, isMap }: Place = binding ?? { value: subject, isMap: false };
    this.spend(selector.length / CHARACTERS_PER_STEP);
    for (const step of binding ? selector.slice(1) : selector) {
      if (value === null || value === undefined) return undefined;
      if (Array.isArray(value) && /^\d+$/.test(step)) value = value[Number(step)];
      else if (isRecord(value) && Object.hasOwn(value, step)) value = value[step];
      else if (isRecord(value) && isMap) return undefined;
      else throw mismatch(selector, `is unknown: there is no field ${quote(step)}`);
      isMap = this.mapFields.has(step);
    }
    return value;
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_FILTER_STEPS) throw new FilterError('it takes too much work; simplify it, or narrow the list');
  }
}

function equals(actual: unknown, value: string, selector: Selector): boolean {
  if (typeof actual === 'string') return actual === value;
  if (typeof actual === 'number') {
    if (value.trim() === '' || Number.isNaN(Number(value)))
      throw mismatch(selector, `is a number, unlike ${quote(value)}`);
    return actual === Number(value);
  }
  if (typeof actual !== 'boolean') throw mismatch(selector, 'holds a list or an object, which no value can equal');
  if (!BOOLEANS.has(value)) throw mismatch(selector, `is true or false, unlike ${quote(value)}`);
  return actual === BOOLEANS.get(value);
}

function mismatch(selector: Selector, problem: string): FilterError {
  return new FilterError(`${quote(selector.join('.'))} ${problem}`);
}
