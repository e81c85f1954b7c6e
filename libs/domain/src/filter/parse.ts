import { compilePattern, compilingWeight, MAX_PATTERN_WEIGHT } from '../constraint/pattern.js';
import { quote } from '../jobspec/format.js';
import { FilterError, type Expression, type Selector } from './syntax.js';
import { tokenize, type Token } from './tokens.js';

/** About what fits in a URL. */
export const MAX_FILTER_LENGTH = 8192;
/** Parsing and evaluating both recurse once for each level. */
export const MAX_FILTER_DEPTH = 32;

/** A value or a selector: which one depends on the operator after it. */
interface Operand {
  readonly token: Token;
  readonly path: Selector;
}

/** Reads go-bexpr, the language of Nomad's `filter`. Throws `FilterError`. */
export function parseExpression(source: string): Expression {
  if (source.length > MAX_FILTER_LENGTH) throw new FilterError(`it is longer than ${MAX_FILTER_LENGTH} characters`);
  return new Parser(tokenize(source), source.length).whole();
}

class Parser {
  private at = 0;
  private patternWeight = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly length: number,
  ) {}

  whole(): Expression {
    const expression = this.either(0);
    if (this.peek().kind !== 'end') throw this.unexpected('"and", "or" or the end');
    return expression;
  }

  private either(depth: number): Expression {
    return this.joined('or', () => this.joined('and', () => this.term(depth)));
  }

  private joined(kind: 'and' | 'or', part: () => Expression): Expression {
    const first = part();
    const parts = [first];
    while (this.take(kind)) parts.push(part());
    return parts.length === 1 ? first : { kind, parts };
  }

  private term(depth: number): Expression {
    if (depth > MAX_FILTER_DEPTH) throw new FilterError(`it is nested more than ${MAX_FILTER_DEPTH} levels deep`);
    if (this.take('not')) return { kind: 'not', part: this.term(depth + 1) };
    if (this.take('(')) return this.enclosed(depth, ')');
    for (const kind of ['any', 'all'] as const) {
      // `all in Tags` asks for a value that happens to be spelled like the keyword.
      if (['in', 'not'].includes(this.peek(1).text) || !this.take(kind)) continue;
      const selector = this.selector(this.operand());
      this.expect('as');
      const names = [this.name()];
      if (this.take(',')) names.push(this.name());
      this.expect('{');
      return { kind, selector, names, body: this.enclosed(depth, '}') };
    }
    return this.comparison();
  }

  private enclosed(depth: number, closing: string): Expression {
    const expression = this.either(depth + 1);
    this.expect(closing);
    return expression;
  }

  private comparison(): Expression {
    const left = this.operand();
    if (this.take('==')) return { kind: 'equals', selector: this.selector(left), value: this.value() };
    if (this.take('!=')) return negated(true, { kind: 'equals', selector: this.selector(left), value: this.value() });
    if (this.take('is')) {
      const not = this.take('not');
      const kind = (['empty', 'nil'] as const).find((word) => this.take(word));
      if (!kind) throw this.unexpected('"empty" or "nil"');
      return negated(not, { kind, selector: this.selector(left) });
    }
    const not = this.take('not');
    if (this.take('in')) {
      return negated(not, { kind: 'contains', selector: this.selector(this.operand()), value: left.token.text });
    }
    if (this.take('contains')) {
      return negated(not, { kind: 'contains', selector: this.selector(left), value: this.value() });
    }
    if (!this.take('matches')) throw this.unexpected('==, !=, in, contains, matches or is');
    const source = this.value();
    this.patternWeight += compilingWeight(source);
    if (this.patternWeight > MAX_PATTERN_WEIGHT) {
      throw new FilterError(`its regular expressions together take more than ${MAX_PATTERN_WEIGHT} instructions`);
    }
    const pattern = compilePattern(source);
    if (typeof pattern === 'string') throw new FilterError(`${quote(source)} is no regular expression: ${pattern}`);
    return negated(not, { kind: 'matches', selector: this.selector(left), pattern });
  }

  private operand(): Operand {
    const token = this.literal('a field or a value');
    if (token.kind === 'string') return { token, path: pointerPath(token.text) };
    const path = token.text.split('.');
    while (this.take('[')) {
      path.push(this.literal('a key').text);
      this.expect(']');
      if (this.peek().kind === 'word' && this.peek().text.startsWith('.')) {
        path.push(...this.literal('a field').text.slice(1).split('.'));
      }
    }
    return { token, path };
  }

  private selector({ token, path }: Operand): Selector {
    if (path[0]) return path;
    throw new FilterError(`expected a field at character ${token.offset + 1}, but found ${quote(token.text)}`);
  }

  private value(): string {
    return this.literal('a value').text;
  }

  private name(): string {
    if (this.peek().kind !== 'word' || !/^\w+$/.test(this.peek().text)) throw this.unexpected('a name');
    return this.value();
  }

  private literal(expected: string): Token {
    const token = this.peek();
    if (token.kind !== 'word' && token.kind !== 'string') throw this.unexpected(expected);
    this.at++;
    return token;
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.at + ahead] ?? { kind: 'end', text: '', offset: this.length };
  }

  private take(text: string): boolean {
    const token = this.peek();
    if (token.kind === 'string' || token.text !== text) return false;
    this.at++;
    return true;
  }

  private expect(text: string): void {
    if (!this.take(text)) throw this.unexpected(`"${text}"`);
  }

  private unexpected(expected: string): FilterError {
    const { kind, text, offset } = this.peek();
    const found = kind === 'end' ? 'the end' : quote(text);
    return new FilterError(`expected ${expected} at character ${offset + 1}, but found ${found}`);
  }
}

function negated(not: boolean, part: Expression): Expression {
  return not ? { kind: 'not', part } : part;
}

/** A quoted selector is a JSON pointer: `"/Meta/team"`. Empty if the text is not one. */
function pointerPath(text: string): Selector {
  if (!text.startsWith('/')) return [];
  return text
    .slice(1)
    .split('/')
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}
