import { type Command, Option } from 'commander';
import { boolean, commaSeparated, Expected, type Parse } from './values.js';

interface Rules {
  readonly required?: boolean;
  /** The value when neither the flag nor its variable is given, as a user would write it. */
  readonly fallback?: string;
  /** May be given several times; `parse` returns a list, and the variable holds items with commas between. */
  readonly repeatable?: boolean;
  /** Never echoed in an error. */
  readonly secret?: boolean;
}

/** A flag and its `DROVER_*` twin. Commander's own twins would read `DROVER_KAFKA=false` as true. */
export class Flag extends Option {
  readonly variable = `DROVER_${this.name().replace(/^no-/, '').replaceAll('-', '_').toUpperCase()}`;

  constructor(
    usage: string,
    description: string,
    private readonly parse: Parse<unknown> = boolean,
    private readonly rules: Rules = {},
  ) {
    super(usage);
    const notes = [rules.required && 'required', rules.fallback && `default ${rules.fallback}`];
    const twin = this.negate ? `${this.variable}=false` : this.variable;
    this.description = `${description} (${[...notes, twin].filter(Boolean).join('; ')})`;
    if (!this.required) return;
    this.argParser((text, earlier: unknown) => {
      const value = this.read(text, `--${this.name()}`);
      return rules.repeatable ? [earlier ?? [], value].flat() : value;
    });
  }

  /** The value when the command line leaves the flag out. An empty variable counts as unset. */
  valueWithout(environment: NodeJS.ProcessEnv): unknown {
    const text = environment[this.variable] || this.rules.fallback;
    if (text !== undefined && !this.rules.repeatable) return this.read(text, this.variable);
    if (text !== undefined) return commaSeparated(text).flatMap((item) => this.read(item, this.variable));
    if (this.rules.required) throw new Error(`Give --${this.name()} or set ${this.variable}.`);
    return this.required ? undefined : this.negate;
  }

  private read(text: string, source: string): unknown {
    try {
      return this.parse(text);
    } catch (error) {
      if (!(error instanceof Expected)) throw error;
      throw new Error(`${source} must be ${error.message}${this.rules.secret ? '' : `, not ${JSON.stringify(text)}`}.`);
    }
  }
}

export function withFlags(command: Command, flags: readonly Flag[]): Command {
  for (const flag of flags) command.addOption(flag);
  return command;
}

/** Fills in the flags that the command line left out. */
export function applyVariables(command: Command, environment: NodeJS.ProcessEnv): void {
  for (const flag of command.options) {
    if (!(flag instanceof Flag) || command.getOptionValueSource(flag.attributeName()) === 'cli') continue;
    command.setOptionValue(flag.attributeName(), flag.valueWithout(environment));
  }
}
