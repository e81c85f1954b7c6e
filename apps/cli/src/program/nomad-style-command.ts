import { Command, type Option, type ParseOptionsResult } from 'commander';

/** Also takes flags as Go spells them: `-var x=1`, `-check-index=5`, `-detach=false`. */
export class NomadStyleCommand extends Command {
  private ownOperands = Infinity;

  /** After this many operands, the next and all that follows it are another program's words. */
  passesOnAfter(operands: number): this {
    this.ownOperands = operands;
    return this;
  }

  /** `word` is a flag as typed, without its value. */
  optionFor(word: string): Option | undefined {
    return this.options.find(({ long, short }) => short === word || long === word.replace(/^--?/, '--'));
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const rest = [...args];
    const respelled: string[] = [];
    let operands = 0;
    for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
      const [, word, value] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(arg) ?? [];
      if (word !== undefined) respelled.push(...(value === undefined ? this.bare(word, rest) : this.set(word, value)));
      else if (arg === '--' || this.commands.length > 0) respelled.push(arg, ...rest.splice(0));
      else if (++operands > this.ownOperands) respelled.push('--', arg, ...rest.splice(0));
      else respelled.push(arg);
    }
    return super.parseOptions(respelled);
  }

  private bare(word: string, rest: string[]): string[] {
    const option = this.optionFor(word);
    if (option) return [option.long ?? word, ...(option.required ? rest.splice(0, 1) : [])];
    // Short flags may be run together, as in `-it` and `-n20`.
    const [, letters = ''] = /^-([a-z]+)\d*$/i.exec(word) ?? [];
    const shorts = Array.from(letters, (letter) => this.optionFor(`-${letter}`));
    if (word.length === 2 || (shorts.length > 0 && shorts.every(Boolean))) return [word];
    return [word.replace(/^--?/, '--')];
  }

  private set(word: string, value: string): string[] {
    const option = this.optionFor(word);
    // An unknown flag's value may be a secret, so the error must not echo it.
    if (!option) return this.bare(word, []);
    const flag = option.long ?? word;
    if (option.required) return [flag, value];
    if (/^(1|t|true)$/i.test(value)) return [flag];
    if (!/^(0|f|false)$/i.test(value))
      this.error(`error: ${flag} must be true or false, not ${JSON.stringify(value)}.`);
    const negation = flag.replace('--', '--no-');
    return this.optionFor(negation) ? [negation] : [];
  }
}
