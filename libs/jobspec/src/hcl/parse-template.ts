import { HclError, quote } from './errors.js';
import { NAME, type Scanner } from './scanner.js';
import type { Position } from './source.js';
import type { Expression, Loop } from './syntax.js';
import { assemble, removeIndentation, stripBlanks, type Directive, type Piece } from './template-pieces.js';

/** Parses what stands between a template's braces. */
export interface Embedded {
  expression(): Expression;
  loop(): Loop;
}

const ESCAPES = new Map([
  ['\\n', '\n'],
  ['\\r', '\r'],
  ['\\t', '\t'],
  ['\\"', '"'],
  ['\\\\', '\\'],
]);

export class TemplateParser {
  constructor(
    private readonly scanner: Scanner,
    private readonly embedded: Embedded,
  ) {}

  /** After the opening quote. */
  quoted(at: Position): Expression {
    const { scanner } = this;
    const pieces: Piece[] = [];
    while (!scanner.matchText('"')) {
      if (scanner.ended || scanner.text[scanner.offset] === '\n') {
        throw new HclError(
          at,
          'This string is not closed on its line. For text of several lines, use a heredoc (<<EOF).',
        );
      }
      if (scanner.text[scanner.offset] === '\\') this.append(pieces, this.escape());
      else this.piece(pieces, /[^"\\\n$%]+/y);
    }
    stripBlanks(pieces);
    return assemble(pieces, at);
  }

  /** After the `<<`. */
  heredoc(at: Position): Expression {
    const { scanner } = this;
    const indented = scanner.matchText('-');
    const marker = scanner.match(NAME);
    if (!marker || !scanner.match(/[ \t\r]*\n/y)) throw scanner.unexpected('a marker and a new line, as in <<EOF');
    const pieces: Piece[] = [];
    for (;;) {
      const { offset } = scanner;
      if (scanner.match(/[^\n]*/y)?.trim() === marker) break;
      if (scanner.ended) throw new HclError(at, `This heredoc never ends: no line holds only ${quote(marker)}.`);
      scanner.offset = offset;
      pieces.push({ kind: 'text', text: '' });
      while (!scanner.ended && !scanner.matchText('\n')) this.piece(pieces, /[^\n$%]+/y);
      this.append(pieces, '\n');
    }
    const written = pieces.filter((piece) => piece.kind !== 'text' || piece.text !== '');
    stripBlanks(written);
    if (indented) removeIndentation(written);
    return assemble(written, at);
  }

  /** The whole text, without quotes or backslash escapes. */
  bare(at: Position): Expression {
    const pieces: Piece[] = [];
    while (!this.scanner.ended) this.piece(pieces, /[^$%]+/y);
    stripBlanks(pieces);
    return assemble(pieces, at);
  }

  private append(pieces: Piece[], text: string): void {
    const last = pieces.at(-1);
    if (last?.kind === 'text') last.text += text;
    else pieces.push({ kind: 'text', text });
  }

  private piece(pieces: Piece[], plain: RegExp): void {
    const { scanner } = this;
    const text = scanner.match(plain) ?? scanner.match(/\$\$\{|%%\{/y)?.slice(1) ?? scanner.match(/[$%](?!\{)/y);
    if (text === undefined) pieces.push(scanner.nested(() => this.marker(), false));
    else this.append(pieces, text);
  }

  private escape(): string {
    const at = this.scanner.here;
    const written = this.scanner.match(/\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.?)/y) ?? '';
    const simple = ESCAPES.get(written);
    if (simple) return simple;
    const code = written.length > 2 ? parseInt(written.slice(2), 16) : NaN;
    if (code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
    throw new HclError(at, `${written} is not an escape. For a backslash, write \\\\.`);
  }

  private marker(): Piece {
    const { scanner } = this;
    const { here: at, offset: start } = scanner;
    const opener = scanner.match(/[$%]\{/y) ?? '';
    const stripsBefore = scanner.matchText('~');
    const advice = ` If "${opener}" is meant as text, for a shell say, write "${opener.charAt(0)}${opener}".`;
    if (opener === '${' && !/[\p{ID_Continue}"([{<!-]/u.test(scanner.text.charAt(scanner.skip().offset))) {
      throw scanner.unexpected('a value after "${"', advice);
    }
    let directive: Directive =
      opener === '${' ? { kind: 'value', expression: this.embedded.expression() } : this.directive(advice);
    const stripsAfter = scanner.take('~');
    if (!scanner.matchText('}')) throw scanner.unexpected(`"}" to close "${opener}"`, advice);

    if (directive.kind === 'value' && directive.expression.kind === 'reference') {
      // What is left for the agent to fill in keeps the spaces inside its braces.
      const written = scanner.text.slice(start, scanner.offset);
      const padded =
        written.slice(2, -1).trim() === directive.expression.written.slice(2, -1) && !/[\t\n]/.test(written);
      if (padded) directive = { kind: 'value', expression: { ...directive.expression, written } };
    }
    return { ...directive, at, stripsBefore, stripsAfter };
  }

  private directive(advice: string): Directive {
    const { scanner, embedded } = this;
    if (scanner.takeKeyword('if')) return { kind: 'if', expression: embedded.expression() };
    if (scanner.takeKeyword('for')) return { kind: 'for', loop: embedded.loop() };
    const kind = (['else', 'endif', 'endfor'] as const).find((keyword) => scanner.takeKeyword(keyword));
    if (!kind) throw scanner.unexpected('if, else, endif, for or endfor after "%{"', advice);
    return { kind };
  }
}
