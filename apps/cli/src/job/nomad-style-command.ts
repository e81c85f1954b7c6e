import { Command, type ParseOptionsResult } from 'commander';

/** Also takes flags as Go spells them: `-var x=1`, `-check-index=5`, `-detach=false`. */
export class NomadStyleCommand extends Command {
  override parseOptions(args: string[]): ParseOptionsResult {
    const rest = [...args];
    const respelled: string[] = [];
    for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
      const [, name, value] = /^--?([a-z][\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
      if (name === undefined) respelled.push(arg, ...(arg === '--' ? rest.splice(0) : []));
      else if (value !== undefined) respelled.push(...this.withValue(name, value));
      else respelled.push(`--${name}`, ...(this.optionNamed(name)?.required ? rest.splice(0, 1) : []));
    }
    return super.parseOptions(respelled);
  }

  private optionNamed(name: string): Command['options'][number] | undefined {
    return this.options.find(({ long }) => long === `--${name}`);
  }

  private withValue(name: string, value: string): string[] {
    const option = this.optionNamed(name);
    if (!option || option.required) return [`--${name}=${value}`];
    if (/^(1|t|true)$/i.test(value)) return [`--${name}`];
    if (!/^(0|f|false)$/i.test(value))
      this.error(`error: --${name} must be true or false, not ${JSON.stringify(value)}.`);
    return this.optionNamed(`no-${name}`) ? [`--no-${name}`] : [];
  }
}
