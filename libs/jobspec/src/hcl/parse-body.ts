import { HclError, quote } from './errors.js';
import { ExpressionParser } from './parse-expression.js';
import { NAME, Scanner } from './scanner.js';
import { describePosition, type Position, type Source } from './source.js';
import type { Attribute, Block, Body } from './syntax.js';

export function addAttribute(attributes: Map<string, Attribute>, attribute: Attribute): void {
  const earlier = attributes.get(attribute.name);
  if (earlier) {
    throw new HclError(attribute.at, `${quote(attribute.name)} is already set at ${describePosition(earlier.at)}.`);
  }
  attributes.set(attribute.name, attribute);
}

class BodyParser {
  private readonly expressions: ExpressionParser;

  constructor(
    private readonly scanner: Scanner,
    private readonly isLoose: boolean,
  ) {
    this.expressions = new ExpressionParser(scanner);
  }

  /** Up to the closing brace of the block of this type, or without one to the end of the file. */
  body(at: Position, type?: string): Body {
    const { scanner } = this;
    const attributes = new Map<string, Attribute>();
    const blocks: Block[] = [];
    while (type === undefined ? !scanner.skip(true).ended : !scanner.skip(true).take('}')) {
      if (scanner.ended) throw new HclError(at, `This ${type} block is never closed with "}".`);
      const start = scanner.here;
      const name = this.name();
      const isAttribute = scanner.take('=') && !(this.isLoose && scanner.sees('{'));
      if (isAttribute) addAttribute(attributes, { name, expression: this.expressions.expression(), at: start });
      else blocks.push(this.block(name, start));
      if (this.isLoose) scanner.take(',');
      else if (!scanner.sees('\n') && !scanner.sees('}') && !scanner.ended) {
        throw scanner.unexpected(`a new line after ${quote(name)}`);
      }
    }
    return { syntax: 'native', attributes, blocks, at };
  }

  private name(): string {
    const name = this.scanner.match(NAME);
    if (name !== undefined) return name;
    if (this.isLoose && this.scanner.sees('"')) return this.quotedLabel('a name');
    const advice = ' Names take no quotes; for keys that need them, write a map: meta = { "a.b" = "c" }.';
    throw this.scanner.unexpected('an argument or a block', this.scanner.sees('"') ? advice : '');
  }

  private block(type: string, at: Position): Block {
    const { scanner } = this;
    const labels: string[] = [];
    while (!scanner.take('{')) {
      scanner.countTerm();
      labels.push(scanner.match(NAME) ?? this.quotedLabel(type));
    }
    return { type, labels, body: scanner.nested(() => this.body(at, type)), at };
  }

  private quotedLabel(type: string): string {
    const at = this.scanner.here;
    if (!this.scanner.matchText('"')) throw this.scanner.unexpected(`"=" or "{" after ${quote(type)}`);
    const label = this.expressions.templates.quoted(at);
    if (label.kind === 'literal' && typeof label.value === 'string') return label.value;
    throw new HclError(
      at,
      "A block's label cannot hold ${...}. Use a dynamic block, or a job's id and name arguments.",
    );
  }
}

export function parseNative(source: Source, isLoose = false): Body {
  const start = { source, offset: 0 };
  return new BodyParser(new Scanner(source.text, start), isLoose).body(start);
}
