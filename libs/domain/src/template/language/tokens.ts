import { Fault, TemplateError } from './errors.js';
import { readFloat, readInteger, unquote } from './literals.js';
import type { Delimiters } from './syntax.js';
import type { Value } from './values.js';

export interface Token {
  /** `text` is what lies between actions, and `close` ends an action. */
  readonly kind: 'text' | 'close' | 'constant' | 'word' | 'field' | 'variable' | 'mark';
  readonly text: string;
  readonly line: number;
  readonly followsSpace: boolean;
  readonly value?: Value;
}

const PATTERNS: readonly (readonly [Token['kind'], RegExp])[] = [
  ['constant', /"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|[+-]?\.?\d(?:[eE][+-]|[\w.])*/y],
  ['field', /\.[\p{L}_][\p{L}\p{Nd}_]*/uy],
  ['variable', /\$[\p{L}\p{Nd}_]*/uy],
  ['word', /[\p{L}_][\p{L}\p{Nd}_]*/uy],
  ['mark', /:=|[=|(),.]/y],
];

const isSpace = (character: string | undefined): boolean => character !== undefined && ' \t\r\n'.includes(character);

function constantOf(literal: string): Value {
  if (literal.startsWith("'")) {
    const [character, ...more] = unquote(literal);
    if (character === undefined || more.length > 0) throw new Fault(`${literal} is not one character; use "..."`);
    return BigInt(character.codePointAt(0) ?? 0);
  }
  if (/^["`]/.test(literal)) return unquote(literal);
  const value = readInteger(literal) ?? (/[.e]/i.test(literal) ? readFloat(literal.replaceAll('_', '')) : undefined);
  if (value === undefined) throw new Fault(`bad number ${literal}`);
  return value;
}

class Lexer {
  readonly tokens: Token[] = [];
  line = 1;
  private at = 0;

  constructor(
    private readonly source: string,
    private readonly delimiters: Delimiters,
  ) {}

  run(): void {
    const { source, delimiters } = this;
    while (this.at < source.length) {
      const open = source.indexOf(delimiters.left, this.at);
      const inside = open + delimiters.left.length;
      const trims = open >= 0 && source[inside] === '-' && isSpace(source[inside + 1]);
      let end = open < 0 ? source.length : open;
      while (trims && end > this.at && isSpace(source[end - 1])) end--;
      if (end > this.at) this.take('text', source.slice(this.at, end), false);
      if (open < 0) return;
      this.moveTo(trims ? inside + 2 : inside);
      if (source.startsWith('/*', this.at)) this.skipComment();
      else this.readAction();
    }
  }

  private moveTo(to: number): void {
    for (; this.at < to; this.at++) if (this.source[this.at] === '\n') this.line++;
  }

  private take(kind: Token['kind'], text: string, followsSpace: boolean): void {
    const value = kind === 'constant' ? constantOf(text) : undefined;
    this.tokens.push({ kind, text, line: this.line, followsSpace, value });
    this.moveTo(this.at + text.length);
  }

  /** Passes the right delimiter, if it comes next, and the space that it trims. */
  private closes(): boolean {
    const { right } = this.delimiters;
    const trims = isSpace(this.source[this.at]) && this.source.startsWith(`-${right}`, this.at + 1);
    if (!trims && !this.source.startsWith(right, this.at)) return false;
    this.moveTo(this.at + right.length + (trims ? 2 : 0));
    while (trims && isSpace(this.source[this.at])) this.moveTo(this.at + 1);
    return true;
  }

  private skipComment(): void {
    const end = this.source.indexOf('*/', this.at + 2);
    if (end < 0) throw new Fault('unclosed comment');
    this.moveTo(end + 2);
    if (!this.closes()) throw new Fault(`a comment must end right at ${this.delimiters.right}`);
  }

  private readAction(): void {
    const { line } = this;
    while (!this.closes()) {
      if (this.at >= this.source.length) throw new TemplateError(line, `unclosed action: no ${this.delimiters.right}`);
      if (isSpace(this.source[this.at])) this.moveTo(this.at + 1);
      else this.readToken();
    }
    this.tokens.push({ kind: 'close', text: this.delimiters.right, line, followsSpace: false });
  }

  private readToken(): void {
    for (const [kind, pattern] of PATTERNS) {
      pattern.lastIndex = this.at;
      const [text] = pattern.exec(this.source) ?? [];
      if (text) return this.take(kind, text, isSpace(this.source[this.at - 1]));
    }
    const character = this.source.charAt(this.at);
    throw new Fault('"`\''.includes(character) ? 'unterminated string' : `unexpected ${JSON.stringify(character)}`);
  }
}

export function tokenize(source: string, delimiters: Delimiters): Token[] {
  const lexer = new Lexer(source, delimiters);
  try {
    lexer.run();
  } catch (error) {
    throw error instanceof Fault ? new TemplateError(lexer.line, error.message) : error;
  }
  return lexer.tokens;
}
