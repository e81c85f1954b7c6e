import { PipelineParser } from './parse-pipeline.js';
import type { Branch, Delimiters, Node, Pipeline, Template } from './syntax.js';
import { tokenize, type Token } from './tokens.js';

const isBlank = (nodes: readonly Node[]): boolean => nodes.every((node) => node.kind === 'text' && !node.text.trim());

class Parser extends PipelineParser {
  private readonly definitions = new Map<string, readonly Node[]>();
  private isInRange = false;

  template(): Template {
    const body = this.nodes();
    if (this.peek()) throw this.unexpected();
    return { body, definitions: this.definitions, functions: this.functions };
  }

  /** Up to an `else`, an `end`, or the end of the text. */
  private nodes(): Node[] {
    const nodes: Node[] = [];
    for (let token = this.peek(); token; token = this.peek()) {
      const word = token.kind === 'word' ? token.text : '';
      if (word === 'else' || word === 'end') break;
      if (this.accept('text')) nodes.push({ kind: 'text', text: token.text });
      else if (word === 'define') this.definition(this.next());
      else nodes.push(this.action(word));
    }
    return nodes;
  }

  private action(word: string): Node {
    switch (word) {
      case 'if':
      case 'with':
      case 'range':
        return this.branch(word, this.next());
      case 'template':
      case 'block':
        return this.invocation(this.next());
      case 'break':
      case 'continue':
        if (!this.isInRange) throw this.error(`${word} outside a range`);
        this.next();
        this.close();
        return { kind: word };
      default:
        return { kind: 'action', pipeline: this.closedPipeline('the action') };
    }
  }

  private close(): void {
    if (!this.accept('close')) throw this.unexpected();
  }

  private closedPipeline(context: string): Pipeline {
    const pipeline = this.pipeline(context);
    this.close();
    return pipeline;
  }

  private end(opening: Token): void {
    if (!this.peek()) throw this.error(`this ${opening.text} has no end`, opening);
    if (!this.accept('word', 'end')) throw this.unexpected();
    this.close();
  }

  private branch(kind: Branch['kind'], opening: Token): Branch {
    return this.nested(() => {
      const { isInRange } = this;
      const inScope = this.variables.length;
      const pipeline = this.closedPipeline(kind);
      this.isInRange ||= kind === 'range';
      const body = this.nodes();
      this.isInRange = isInRange;
      const otherwise = this.otherwise(kind, opening);
      this.variables.length = inScope;
      return { kind, pipeline, body, otherwise };
    });
  }

  private otherwise(kind: Branch['kind'], opening: Token): Node[] {
    let nodes: Node[] = [];
    if (this.accept('word', 'else')) {
      // A chain shares one `end`.
      if (kind !== 'range' && this.accept('word', kind)) return [this.branch(kind, opening)];
      this.close();
      nodes = this.nodes();
    }
    this.end(opening);
    return nodes;
  }

  private name(keyword: Token): string {
    const { value } = this.next();
    if (typeof value !== 'string') throw this.error(`${keyword.text} needs a name in quotes`, keyword);
    return value;
  }

  private invocation(keyword: Token): Node {
    const name = this.name(keyword);
    const isBlock = keyword.text === 'block';
    const pipeline = !isBlock && this.accept('close') ? null : this.closedPipeline(keyword.text);
    if (isBlock) this.define(name, keyword);
    return { kind: 'template', line: keyword.line, name, pipeline };
  }

  private definition(keyword: Token): void {
    if (this.depth > 0) throw this.error('define must stand at the top level', keyword);
    const name = this.name(keyword);
    this.close();
    this.define(name, keyword);
  }

  private define(name: string, opening: Token): void {
    const { variables, isInRange } = this;
    [this.variables, this.isInRange] = [['$'], false];
    const body = this.nested(() => this.nodes());
    this.end(opening);
    [this.variables, this.isInRange] = [variables, isInRange];
    if (isBlank(this.definitions.get(name) ?? [])) this.definitions.set(name, body);
    else if (!isBlank(body)) throw this.error(`template ${JSON.stringify(name)} is defined twice`, opening);
  }
}

/** Go's text/template. Throws `TemplateError`. */
export function parse(source: string, { left, right }: Delimiters): Template {
  return new Parser(tokenize(source, { left: left || '{{', right: right || '}}' })).template();
}
