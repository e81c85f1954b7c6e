import { Help, InvalidArgumentError, Option, type Command } from 'commander';
import { Flag, withFlags } from '../flags/flag.js';
import { durationMs, Expected, integer, type Parse } from '../flags/values.js';
import { Api } from '../remote/api.js';
import { connectionFlags, type ConnectionFlags } from '../remote/flags.js';
import { configureOutput, flushOutput } from '../terminal/output.js';
import { NomadStyleCommand } from './nomad-style-command.js';

/** Returns the exit code, unless that is 0. */
type Action<Flags, Operands extends unknown[]> = (
  api: Api,
  flags: Flags,
  ...operands: Operands
) => Promise<number | void>;

interface CommonFlags extends ConnectionFlags {
  readonly json?: boolean;
  readonly jsonOutput?: boolean;
  readonly color: boolean;
  readonly verbose?: boolean;
}

/** A flag's reader for commander. These flags have no variable: nothing in the environment may say `--yes`. */
export function parsed<Value>(parse: Parse<Value>): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw error instanceof Expected ? new InvalidArgumentError(`It must be ${error.message}.`) : error;
    }
  };
}

export const wholeFlag = parsed(integer(0, Number.MAX_SAFE_INTEGER));
export const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

/** A noun or a verb of the commands that are clients of a running Drover. */
export class ClientCommand extends NomadStyleCommand {
  /** `usage` is the name and the operands. An operand's name says how it is completed. */
  static under(parent: Command, usage: string, description: string): ClientCommand {
    const [name, ...operands] = usage.split(' ');
    const command = new ClientCommand(name).copyInheritedSettings(parent).description(description);
    for (const operand of operands) command.argument(operand);
    parent.addCommand(command.summary(description.split('. ')[0] ?? '').enablePositionalOptions());
    return command;
  }

  verb(usage: string, description: string): ClientCommand {
    return ClientCommand.under(this, usage, description);
  }

  /** Each is what follows `drover`, and may end in a comment. */
  examples(...lines: string[]): this {
    const split = lines.map((line) => line.split(' # '));
    const width = Math.max(...split.map(([typed = '', comment]) => (comment ? typed.length : 0)));
    const shown = split.map(([typed = '', comment]) => (comment ? `${typed.padEnd(width)}   # ${comment}` : typed));
    return this.addHelpText('after', `\nExamples:\n${shown.map((line) => `  drover ${line}`).join('\n')}`);
  }

  /** For a command that watches what it has begun. */
  follows(): this {
    return this.option('-d, --detach', 'return at once, and do not follow it').timesOut();
  }

  timesOut(): this {
    return this.option(
      '--timeout <duration>',
      'stop following after this long, and fail',
      parsed(durationMs('1ms', '500h')),
    );
  }

  /** For a command that previews its change. */
  previews(): this {
    return this.option('--dry-run', 'show what would happen, and change nothing').acceptsRisk();
  }

  acceptsRisk(): this {
    return this.option('-y, --yes', 'go ahead even if it is not safe');
  }

  filters(): this {
    return this.option('--filter <expression>', 'list only what matches, such as \'Status == "running"\'');
  }

  /** Flags that exclude each other, by their names in camel case. */
  exclusive(name: string, ...others: string[]): this {
    for (const option of this.options) if (option.attributeName() === name) option.conflicts(others);
    return this;
  }

  /** Adds the flags that every client command has. `jsonFlag` is false where the output is not the API's. */
  runs<Flags, Operands extends unknown[]>(
    action: Action<Flags, Operands>,
    jsonFlag: '--json' | '--json-output' | false = '--json',
  ): this {
    if (jsonFlag) this.option(jsonFlag, "print the API's answer as JSON");
    this.option('--verbose', 'show whole IDs, exact times and every row');
    this.addOption(new Option('--no-color').hideHelp());
    withFlags(this, connectionFlags)
      .configureHelp({
        visibleOptions: (command) => new Help().visibleOptions(command).filter((option) => !(option instanceof Flag)),
      })
      .addHelpText('after', '\nFor --address, --token, --namespace, --region and TLS, see `drover --help`.');
    return this.action(async () => {
      const flags = this.opts<CommonFlags & Flags>();
      const json = jsonFlag === '--json' ? flags.json : flags.jsonOutput;
      configureOutput({ json: json ?? false, color: flags.color, verbose: flags.verbose ?? false });
      try {
        process.exitCode = (await action(new Api(flags), flags, ...(this.processedArgs as Operands))) ?? 0;
      } finally {
        await flushOutput();
      }
    });
  }
}
