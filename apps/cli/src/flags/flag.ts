import { type Command, Option } from 'commander';
import { boolean, commaSeparated, Expected, type Parse } from './values.js';

interface Rules {
  readonly required?: boolean;
  /** The value when neither the flag nor its variable is given, as a user would write it. */
  readonly fallback?: string;
  /** May be given several times; `parse` returns a list, and the variable holds items with commas between. */
  readonly repeatable?: boolean;
  /** Never echoed in an error, and hidden from `ps`. */
  readonly secret?: boolean;
  /** Further variables, which count in this order when the twin is unset. */
  readonly aliases?: readonly string[];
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
    this.description = `${description} (${[...notes, twin, rules.aliases?.find((name) => name.startsWith('NOMAD_'))].filter(Boolean).join('; ')})`;
    if (!this.required) return;
    this.argParser((text, earlier: unknown) => {
      const value = this.read(text, `--${this.name()}`);
      return rules.repeatable ? [earlier ?? [], value].flat() : value;
    });
  }

  get variables(): string[] {
    return [this.variable, ...(this.rules.aliases ?? [])];
  }

  get isSecret(): boolean {
    return this.rules.secret ?? false;
  }

  /** The value when the command line leaves the flag out. An empty variable counts as unset. */
  valueWithout(environment: NodeJS.ProcessEnv): unknown {
    const variable = this.variables.find((name) => environment[name]) ?? this.variable;
    const text = environment[variable] || this.rules.fallback;
    if (text !== undefined && !this.rules.repeatable) return this.read(text, variable);
    if (text !== undefined) return commaSeparated(text).flatMap((item) => this.read(item, variable));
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

/** Takes secrets that were given as flags out of what `ps` shows. Until now they were there for all to read. */
export function hideSecrets(command: Command): void {
  const secrets = command.options
    .filter(
      (flag) => flag instanceof Flag && flag.isSecret && command.getOptionValueSource(flag.attributeName()) === 'cli',
    )
    .map((flag) => String(command.getOptionValue(flag.attributeName())))
    .filter(Boolean);
  if (secrets.length === 0) return;
  const masked = (arg: string): string => secrets.reduce((text, secret) => text.replace(secret, '***'), arg);
  process.title = [process.argv0, ...process.argv.slice(1)].map(masked).join(' ');
}
