import { HclError } from './errors.js';
import { MAX_NESTING } from './limits.js';
import type { Position } from './source.js';
import type { Expression, Loop } from './syntax.js';
import { normalized } from './value.js';

/** In a heredoc, at most one line. */
interface Text {
  readonly kind: 'text';
  text: string;
}

export type Directive =
  | { readonly kind: 'value' | 'if'; readonly expression: Expression }
  | { readonly kind: 'for'; readonly loop: Loop }
  | { readonly kind: 'else' | 'endif' | 'endfor' };

type Marker = Directive & { readonly at: Position; readonly stripsBefore: boolean; readonly stripsAfter: boolean };

/** A template as it is scanned: flat, with its directives not yet paired. */
export type Piece = Text | Marker;

/** Applies each `~` to the text beside it. */
export function stripBlanks(pieces: readonly Piece[]): void {
  pieces.forEach((piece, index) => {
    if (piece.kind === 'text') return;
    const [before, after] = [pieces[index - 1], pieces[index + 1]];
    if (piece.stripsBefore && before?.kind === 'text') before.text = before.text.trimEnd();
    if (piece.stripsAfter && after?.kind === 'text') after.text = after.text.trimStart();
  });
}

/** For `<<-`: removes the indentation that all lines share. Blank lines neither count nor change. */
export function removeIndentation(pieces: readonly Piece[]): void {
  const lines: Text[] = [];
  let shared = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (startsLine && piece.kind !== 'text') return;
    if (startsLine && piece.kind === 'text') {
      const rest = piece.text.trimStart();
      if (rest !== '' || !piece.text.endsWith('\n')) {
        shared = Math.min(shared, piece.text.length - rest.length);
        lines.push(piece);
      }
    }
    startsLine = piece.kind === 'text' && piece.text.endsWith('\n');
  }
  for (const line of lines) line.text = line.text.slice(shared);
}

/** Pairs the directives, and gives the template as one expression. */
export function assemble(pieces: readonly Piece[], at: Position): Expression {
  const [first] = pieces;
  if (first?.kind === 'value' && pieces.length === 1) return { kind: 'group', inner: first.expression, at };
  let next = 0;

  function section(depth: number): { body: Expression; closer?: Marker } {
    const parts: Expression[] = [];
    let text = '';
    const finish = (): Expression => {
      const last: Expression = { kind: 'literal', value: normalized(text), at };
      return parts.length === 0 ? last : { kind: 'template', parts: [...parts, last], at };
    };
    for (let piece = pieces[next++]; piece; piece = pieces[next++]) {
      if (piece.kind === 'text') text += piece.text;
      else if (piece.kind === 'value' || piece.kind === 'if' || piece.kind === 'for') {
        if (text) parts.push({ kind: 'literal', value: text, at });
        text = '';
        parts.push(piece.kind === 'value' ? piece.expression : directive(piece, depth + 1));
      } else return { body: finish(), closer: piece };
    }
    return { body: finish() };
  }

  function directive(opener: Marker, depth: number): Expression {
    if (depth > MAX_NESTING) {
      throw new HclError(opener.at, `This is nested more than the limit of ${MAX_NESTING} levels deep.`, true);
    }
    const { body, closer } = section(depth);
    const otherwise = opener.kind === 'if' && closer?.kind === 'else' ? section(depth) : undefined;
    if ((otherwise ? otherwise.closer : closer)?.kind === `end${opener.kind}`) {
      if (opener.kind === 'for') return { kind: 'template-for', loop: opener.loop, body, at: opener.at };
      const whenFalse: Expression = otherwise?.body ?? { kind: 'literal', value: '', at };
      if (opener.kind === 'if') {
        return { kind: 'conditional', condition: opener.expression, whenTrue: body, whenFalse, at: opener.at };
      }
    }
    throw new HclError(opener.at, `This %{ ${opener.kind} } is never closed with %{ end${opener.kind} }.`);
  }

  const { body, closer } = section(0);
  if (closer) throw new HclError(closer.at, `This %{ ${closer.kind} } belongs to no %{ if } or %{ for }.`);
  return body;
}
