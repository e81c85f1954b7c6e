import { HclError, quote } from './errors.js';
import { MAX_NESTING, MAX_TERMS } from './limits.js';
import type { Position } from './source.js';

export const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
// Text that is pasted from a web page brings no-break and zero-width spaces.
const BLANK = /[^\S\n]+|\u200B|(?:#|\/\/)[^\n]*/y;

const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^['`‘’“”]/, ' Strings take straight double quotes (").'],
  [/^;/, ' Put each argument on a line of its own.'],
];

/** A cursor over a text. What a character means depends on where it stands, so the parsers ask for what they expect. */
export class Scanner {
  offset = 0;
  private depth = 0;
  private terms = 0;
  private newlinesMatter = true;

  /** `start` is where the text begins in its file. */
  constructor(
    readonly text: string,
    private readonly start: Position,
  ) {}

  get here(): Position {
    return { source: this.start.source, offset: this.start.offset + this.offset };
  }

  get ended(): boolean {
    return this.offset >= this.text.length;
  }

  /** Consumes what a sticky pattern matches right here. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return undefined;
    const matched = this.text.slice(this.offset, pattern.lastIndex);
    this.offset = pattern.lastIndex;
    return matched;
  }

  /** Consumes the text if it stands right here. */
  matchText(text: string): boolean {
    const found = this.text.startsWith(text, this.offset);
    if (found) this.offset += text.length;
    return found;
  }

  /** Moves past blanks and comments, to the next token. */
  skip(newlines = !this.newlinesMatter): this {
    for (;;) {
      if (this.match(BLANK) !== undefined || (newlines && this.matchText('\n'))) continue;
      if (!this.text.startsWith('/*', this.offset)) return this;
      const end = this.text.indexOf('*/', this.offset + 2);
      if (end < 0) throw new HclError(this.here, 'This comment is never closed with "*/".');
      this.offset = end + 2;
    }
  }

  sees(token: string): boolean {
    return this.text.startsWith(token, this.skip().offset);
  }

  take(token: string): boolean {
    return this.skip().matchText(token);
  }

  takeKeyword(keyword: string): boolean {
    const { offset } = this.skip();
    if (this.match(NAME) === keyword) return true;
    this.offset = offset;
    return false;
  }

  expect(token: string, purpose: string): void {
    if (!this.take(token)) throw this.unexpected(`${quote(token)} ${purpose}`);
  }

  expectName(purpose: string): string {
    const name = this.skip().match(NAME);
    if (name === undefined) throw this.unexpected(purpose);
    return name;
  }

  unexpected(expected: string, advice = ''): HclError {
    const [next] = /^(?:[\w-]+|.)/su.exec(this.text.slice(this.offset, this.offset + 40)) ?? [];
    const found =
      next === undefined ? 'the end of the file' : /[\r\n]/.test(next) ? 'the end of the line' : quote(next);
    const hint = HINTS.find(([pattern]) => pattern.test(next ?? ''))?.[1] ?? advice;
    return new HclError(this.here, `Expected ${expected}, but found ${found}.${hint}`);
  }

  countTerm(): void {
    if (++this.terms <= MAX_TERMS) return;
    throw new HclError(this.here, `The file holds more than the limit of ${MAX_TERMS} expressions and blocks.`, true);
  }

  /** Parses one level further in. Between most brackets, a new line is a blank like any other. */
  nested<Result>(parse: () => Result, newlinesMatter = this.newlinesMatter): Result {
    if (++this.depth > MAX_NESTING) {
      throw new HclError(this.here, `This is nested more than the limit of ${MAX_NESTING} levels deep.`, true);
    }
    this.countTerm();
    const outer = this.newlinesMatter;
    this.newlinesMatter = newlinesMatter;
    const result = parse();
    this.newlinesMatter = outer;
    this.depth--;
    return result;
  }
}
