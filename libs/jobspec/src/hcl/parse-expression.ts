import { HclError, located } from './errors.js';
import { parseNumber } from './number.js';
import { TemplateParser, type Embedded } from './parse-template.js';
import { NAME, Scanner } from './scanner.js';
import type { Position } from './source.js';
import { keywordOf, type BinaryOperator, type Entry, type Expression, type Loop, type Step } from './syntax.js';

/** From the loosest to the tightest. */
const PRECEDENCE: readonly (readonly BinaryOperator[])[] = [
  ['||'],
  ['&&'],
  ['==', '!='],
  ['<=', '>=', '<', '>'],
  ['+', '-'],
  ['*', '/', '%'],
];
const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

export class ExpressionParser implements Embedded {
  readonly templates: TemplateParser;

  constructor(private readonly scanner: Scanner) {
    this.templates = new TemplateParser(scanner, this);
  }

  expression(): Expression {
    const { scanner } = this;
    const condition = this.binary(0);
    if (!scanner.take('?')) return condition;
    return scanner.nested(() => {
      const whenTrue = this.expression();
      scanner.expect(':', 'and the result for when the condition is false');
      return { kind: 'conditional', condition, whenTrue, whenFalse: this.expression(), at: condition.at };
    });
  }

  /** What follows the word `for`. */
  loop(): Loop {
    const { scanner } = this;
    const first = scanner.expectName('a name after "for"');
    const second = scanner.take(',') ? scanner.expectName('a name after the comma') : undefined;
    if (!scanner.takeKeyword('in')) throw scanner.unexpected('"in" and a collection');
    return { keyName: second && first, valueName: second ?? first, collection: this.expression() };
  }

  private binary(loosest: number): Expression {
    const { scanner } = this;
    let left = this.unary();
    for (;;) {
      const { text, offset } = scanner.skip();
      const isNext = (operator: BinaryOperator): boolean => text.startsWith(operator, offset);
      const level = PRECEDENCE.findIndex((operators) => operators.some(isNext));
      const operator = PRECEDENCE[level]?.find(isNext);
      if (!operator || level < loosest) return left;
      scanner.offset += operator.length;
      left = { kind: 'binary', operator, left, right: this.binary(level + 1), at: left.at };
    }
  }

  private unary(): Expression {
    const { scanner } = this;
    const at = scanner.skip().here;
    scanner.countTerm();
    const operator = (['!', '-'] as const).find((sign) => scanner.matchText(sign));
    if (operator) return { kind: 'unary', operator, operand: scanner.nested(() => this.unary()), at };
    const target = this.term(at);
    const steps = this.steps();
    return steps.length > 0 ? { kind: 'access', target, steps, at } : target;
  }

  private term(at: Position): Expression {
    const { scanner } = this;
    const number = this.number(NUMBER);
    if (number) return number;
    if (scanner.matchText('"')) return scanner.nested(() => this.templates.quoted(at));
    if (scanner.matchText('<<')) return scanner.nested(() => this.templates.heredoc(at));
    if (scanner.matchText('[')) return scanner.nested(() => this.tuple(at), false);
    if (scanner.matchText('{')) return this.object(at);
    if (scanner.matchText('(')) return { kind: 'group', inner: this.enclosed(')'), at };

    const start = scanner.offset;
    const name = scanner.match(NAME);
    if (name === undefined) throw scanner.unexpected('a value');
    const end = scanner.offset;
    if (scanner.take('(')) return scanner.nested(() => this.call(name, at), false);
    const value = CONSTANTS.get(name);
    return value === undefined ? this.reference(name, start, end, at) : { kind: 'literal', value, at };
  }

  private number(pattern: RegExp): Expression | undefined {
    const at = this.scanner.here;
    const digits = this.scanner.match(pattern);
    if (digits === undefined) return undefined;
    return { kind: 'literal', value: located(at, undefined, () => parseNumber(digits) ?? null), at };
  }

  private enclosed(closer: string): Expression {
    return this.scanner.nested(() => {
      const inner = this.expression();
      this.scanner.expect(closer, 'to close the bracket');
      return inner;
    }, false);
  }

  private reference(name: string, start: number, nameEnd: number, at: Position): Expression {
    const { scanner } = this;
    const steps: Step[] = [];
    let end = nameEnd;
    let step = this.step();
    for (; step?.kind === 'key' && step.key.kind === 'literal'; step = this.step()) {
      steps.push(step);
      end = scanner.offset;
    }
    const target: Expression = { kind: 'reference', name, steps, written: `\${${scanner.text.slice(start, end)}}`, at };
    return step ? { kind: 'access', target, steps: [step, ...this.steps()], at } : target;
  }

  private steps(dotsOnly = false): Step[] {
    const steps: Step[] = [];
    for (let step = this.step(dotsOnly); step; step = this.step(dotsOnly)) steps.push(step);
    return steps;
  }

  private step(dotsOnly = false): Step | undefined {
    const { scanner } = this;
    const at = scanner.skip().here;
    if (!scanner.sees('...') && scanner.take('.')) {
      if (scanner.take('*')) return { kind: 'splat', each: scanner.nested(() => this.steps(true)), at };
      scanner.countTerm();
      const key = this.number(/\d+/y) ?? { kind: 'literal', value: scanner.expectName('a name after the dot'), at };
      return { kind: 'key', key, at };
    }
    if (dotsOnly || !scanner.take('[')) return undefined;
    if (!scanner.take('*')) return { kind: 'key', key: this.enclosed(']'), at };
    scanner.expect(']', 'after "[*"');
    return { kind: 'splat', each: scanner.nested(() => this.steps()), at };
  }

  private call(name: string, at: Position): Expression {
    const { scanner } = this;
    const args: Expression[] = [];
    let expandsLast = false;
    while (!scanner.sees(')')) {
      args.push(this.expression());
      expandsLast = scanner.take('...');
      if (expandsLast || !scanner.take(',')) break;
    }
    if (!scanner.take(')')) throw scanner.unexpected(`"," or ")" after an argument of ${name}()`);
    return { kind: 'call', name, args, expandsLast, at };
  }

  private tuple(at: Position): Expression {
    const { scanner } = this;
    if (scanner.takeKeyword('for')) return this.comprehension(']', at);
    const items: Expression[] = [];
    while (!scanner.sees(']')) {
      items.push(this.expression());
      if (!scanner.take(',')) break;
    }
    if (!scanner.take(']')) throw scanner.unexpected('"," or "]" after an item of the list');
    return { kind: 'tuple', items, at };
  }

  private object(at: Position): Expression {
    const { scanner } = this;
    if (scanner.skip(true).takeKeyword('for')) return scanner.nested(() => this.comprehension('}', at), false);
    return scanner.nested(() => {
      const entries: Entry[] = [];
      while (!scanner.skip(true).take('}')) {
        if (scanner.ended) throw new HclError(at, 'This "{" is never closed with "}".');
        const key = this.key();
        if (!scanner.take('=') && !scanner.take(':')) throw scanner.unexpected('"=" and the value of the key');
        entries.push({ key, value: this.expression() });
        if (scanner.take(',') || scanner.sees('\n') || scanner.sees('}')) continue;
        throw scanner.unexpected('",", a new line or "}" after the value');
      }
      return { kind: 'object', entries, at };
    }, true);
  }

  private key(): Expression {
    const key = this.expression();
    const name = key.kind === 'literal' && key.value === null ? 'null' : keywordOf(key);
    if (name !== undefined) return { kind: 'literal', value: name, at: key.at };
    if (key.kind !== 'reference') return key;
    throw new HclError(
      key.at,
      'This key is ambiguous. Put it in quotes if it is text, or in parentheses if it is a variable.',
    );
  }

  private comprehension(closer: ']' | '}', at: Position): Expression {
    const { scanner } = this;
    const loop = this.loop();
    scanner.expect(':', 'after the collection');
    const key = closer === '}' ? this.expression() : undefined;
    if (key) scanner.expect('=>', 'between the key and the value');
    const value = this.expression();
    const groups = key !== undefined && scanner.take('...');
    const condition = scanner.takeKeyword('if') ? this.expression() : undefined;
    scanner.expect(closer, 'to end the "for" expression');
    return { kind: 'for', loop, key, value, groups, condition, at };
  }
}

/** An expression that stands alone, such as the value of a flag. */
export function parseExpressionText(text: string, start: Position): Expression {
  const scanner = new Scanner(text, start);
  return scanner.nested(() => {
    const expression = new ExpressionParser(scanner).expression();
    if (!scanner.skip().ended) throw scanner.unexpected('the end of the value');
    return expression;
  }, false);
}

export function parseTemplateText(text: string, start: Position): Expression {
  return new ExpressionParser(new Scanner(text, start)).templates.bare(start);
}
