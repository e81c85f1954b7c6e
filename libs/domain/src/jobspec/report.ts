import { quote } from './format.js';
import { MAX_MESSAGES } from './limits.js';

function listed(messages: ReadonlySet<string>): string[] {
  const all = [...messages];
  return all.length <= MAX_MESSAGES ? all : [...all.slice(0, MAX_MESSAGES), `and ${all.length - MAX_MESSAGES} more`];
}

/** Collects all that is wrong with a job. Each message starts with the place that it is about. */
export class Report {
  constructor(
    private readonly place = '',
    private readonly found = { errors: new Set<string>(), warnings: new Set<string>() },
  ) {}

  get errors(): string[] {
    return listed(this.found.errors);
  }

  get warnings(): string[] {
    return listed(this.found.warnings);
  }

  /** The same report, for a block inside this one. */
  within(block: string, name?: string): Report {
    const step = name === undefined ? block : `${block} ${quote(name)}`;
    return new Report(this.place ? `${this.place}, ${step}` : step, this.found);
  }

  refuse(text: string): void {
    this.found.errors.add(this.placed(text));
  }

  warn(text: string): void {
    this.found.warnings.add(this.placed(text));
  }

  /** Returns the value, after refusing it if it is out of range. */
  inRange(field: string, value: number, min: number, max: number): number {
    if (value < min || value > max) this.refuse(`${field} must be from ${min} to ${max}, not ${value}`);
    return value;
  }

  /** Returns the option that the value names. The first is the default, and stands in for a refused value. */
  oneOf<const Option extends string>(
    field: string,
    value: string | undefined,
    options: readonly [Option, ...Option[]],
  ): Option {
    const option = options.find((candidate) => candidate === value);
    if (value && !option) this.refuse(`${field} must be one of ${options.join(', ')}, not ${quote(value)}`);
    return option ?? options[0];
  }

  distinct(what: string, values: readonly string[]): void {
    const seen = new Set<string>();
    for (const value of values) {
      if (seen.has(value)) this.refuse(`${what} ${quote(value)} is used more than once`);
      seen.add(value);
    }
  }

  private placed(text: string): string {
    return this.place ? `${this.place}: ${text}` : text;
  }
}
