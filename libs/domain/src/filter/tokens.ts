import { quote } from '../jobspec/format.js';
import { FilterError } from './syntax.js';

export interface Token {
  /** A word is a keyword, a number, or a selector with its dots. */
  readonly kind: 'word' | 'string' | 'symbol' | 'end';
  readonly text: string;
  readonly offset: number;
}

const TOKEN = /(\s+)|(==|!=|[()[\]{},])|([\w./-]+)|`([^`]*)`|("(?:[^"\\]|\\.)*")/sy;

function unescape(literal: string, offset: number): string {
  try {
    return JSON.parse(literal) as string;
  } catch {
    throw new FilterError(`the string at character ${offset + 1} has a bad escape; between backticks none is needed`);
  }
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(source);
    if (!match) throw new FilterError(`cannot read ${quote(source.slice(offset))} at character ${offset + 1}`);
    const [, , symbol, word, raw, quoted] = match;
    if (symbol !== undefined) tokens.push({ kind: 'symbol', text: symbol, offset });
    else if (word !== undefined) tokens.push({ kind: 'word', text: word, offset });
    else if (raw !== undefined) tokens.push({ kind: 'string', text: raw, offset });
    else if (quoted !== undefined) tokens.push({ kind: 'string', text: unescape(quoted, offset), offset });
  }
  return tokens;
}
