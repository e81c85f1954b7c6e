import { TemplateError } from './errors.js';
import { MAX_DEPTH } from './meter.js';
import type { Command, Operand, Pipeline, Root } from './syntax.js';
import type { Token } from './tokens.js';

const KEYWORDS = new Set('block break continue define else end if range template with'.split(' '));
/** In scope at once. Each use of one looks through them all. */
const MAX_VARIABLES = 2000;
const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

/** Reads what stands inside an action. */
export class PipelineParser {
  readonly functions = new Map<string, number>();
  /** Those in scope. */
  protected variables = ['$'];
  protected depth = 0;
  private at = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  protected peek(ahead = 0): Token | undefined {
    return this.tokens[this.at + ahead];
  }

  protected next(): Token {
    const token = this.tokens[this.at++];
    if (!token) throw this.error('unexpected end of the template');
    return token;
  }

  protected accept(kind: Token['kind'], text?: string): boolean {
    const token = this.peek();
    if (token?.kind !== kind || (text !== undefined && token.text !== text)) return false;
    this.at++;
    return true;
  }

  protected error(cause: string, token = this.peek() ?? this.tokens.at(-1)): TemplateError {
    return new TemplateError(token?.line ?? 1, cause);
  }

  protected unexpected(token = this.peek()): TemplateError {
    return this.error(`unexpected ${JSON.stringify(token?.text.slice(0, 40))}`, token);
  }

  protected nested<Parsed>(parse: () => Parsed): Parsed {
    if (++this.depth > MAX_DEPTH) throw this.error(`nested more than ${MAX_DEPTH} levels deep`);
    const parsed = parse();
    this.depth--;
    return parsed;
  }

  /** Up to, but not with, what closes it. */
  protected pipeline(context: string): Pipeline {
    const line = this.peek()?.line ?? 1;
    const variables = this.declared(context);
    const assigns = variables.length > 0 && this.next().text === '=';
    const commands: Command[] = [];
    while (!this.isAtEnd()) {
      const command = this.command();
      const { root, fields } = command.head;
      const isCallable = root.kind === 'function' || fields.length > 0;
      if (!isCallable && (commands.length > 0 || command.args.length > 0)) {
        throw this.error('only a function or a method takes arguments');
      }
      commands.push(command);
      this.accept('mark', '|');
    }
    if (commands.length === 0) throw this.error(`missing value for ${context}`);
    for (const name of variables) {
      if (assigns) this.checkDefined(name);
      else this.variables.push(name);
    }
    if (this.variables.length > MAX_VARIABLES) throw this.error(`more than ${MAX_VARIABLES} variables`);
    return { line, variables, assigns, commands };
  }

  private declared(context: string): string[] {
    const follower = this.peek(1)?.text ?? '';
    if (this.peek()?.kind !== 'variable' || ![':=', '=', ','].includes(follower)) return [];
    const first = this.next().text;
    if (!this.accept('mark', ',')) return [first];
    if (context !== 'range') throw this.error('only range declares two variables');
    const second = this.next();
    if (second.kind !== 'variable' || ![':=', '='].includes(this.peek()?.text ?? '')) throw this.unexpected();
    return [first, second.text];
  }

  private checkDefined(name: string): void {
    if (!this.variables.includes(name)) throw this.error(`undefined variable ${name}`);
  }

  private isAtEnd(): boolean {
    const token = this.peek();
    return token?.kind === 'close' || token?.text === ')';
  }

  private command(): Command {
    const head = this.operand();
    const args: Operand[] = [];
    while (!this.isAtEnd() && this.peek()?.text !== '|') {
      if (!this.peek()?.followsSpace) throw this.unexpected();
      args.push(this.operand());
    }
    return { head, args };
  }

  private operand(): Operand {
    const token = this.next();
    const root = this.root(token);
    const fields = token.kind === 'field' ? [token.text.slice(1)] : [];
    while (this.peek()?.kind === 'field' && !this.peek()?.followsSpace) fields.push(this.next().text.slice(1));
    return { root, fields };
  }

  private root(token: Token): Root {
    const { kind, text, line } = token;
    if (kind === 'constant') return { kind, value: token.value };
    if (kind === 'field' || text === '.') return { kind: 'dot' };
    if (kind === 'variable') {
      this.checkDefined(text);
      return { kind, name: text };
    }
    if (kind === 'word' && CONSTANTS.has(text)) return { kind: 'constant', value: CONSTANTS.get(text) };
    if (kind === 'word' && !KEYWORDS.has(text)) {
      if (!this.functions.has(text)) this.functions.set(text, line);
      return { kind: 'function', name: text };
    }
    if (text !== '(') throw this.unexpected(token);
    const pipeline = this.nested(() => this.pipeline('the parentheses'));
    if (!this.accept('mark', ')')) throw this.error('unclosed "("', token);
    return { kind: 'pipeline', pipeline };
  }
}
