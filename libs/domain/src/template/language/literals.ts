// Go's notation for strings, characters and numbers.
import { Fault } from './errors.js';
import { bytesOf, int64, textOf } from './values.js';

const ESCAPES = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);
const ESCAPE_OF = new Map([...ESCAPES].map(([letter, character]) => [character, `\\${letter}`]));
const ESCAPE = /((?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gsu;

const byteOf = (code: string): number => (code.startsWith('x') ? parseInt(code.slice(1), 16) : parseInt(code, 8));

/** `literal` has its quotes. */
export function unquote(literal: string): string {
  const [mark, body] = [literal[0], literal.slice(1, -1)];
  if (mark === '`') return body.replaceAll('\r', '');
  return body.replace(ESCAPE, (escape, bytes: string | undefined, code: string) => {
    if (bytes) return textOf(Uint8Array.from(bytes.split('\\').slice(1), byteOf));
    const point = code.length > 2 ? parseInt(code.slice(1), 16) : NaN;
    const character = point <= 0x10ffff ? String.fromCodePoint(point) : code === mark ? mark : ESCAPES.get(code);
    if (character === undefined) throw new Fault(`unknown escape ${escape} in a string`);
    return character;
  });
}

export function quote(text: string, mark = '"'): string {
  const escaped = text.replace(/["'\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (character === '"' || character === "'") return character === mark ? `\\${mark}` : character;
    const point = character.codePointAt(0) ?? 0;
    const [letter, digits] = point < 0x80 ? ['x', 2] : point < 0x10000 ? ['u', 4] : ['U', 8];
    return ESCAPE_OF.get(character) ?? `\\${letter}${point.toString(16).padStart(digits, '0')}`;
  });
  return `${mark}${escaped}${mark}`;
}

export function hexOf(text: string): string {
  return Array.from(bytesOf(text), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** No 64-bit integer is longer, even in binary, and reading a long one is slow. */
const MAX_INTEGER_LENGTH = 80;

/** In any of Go's bases. Undefined unless it fits 64 bits. */
export function readInteger(literal: string): bigint | undefined {
  const [, sign, digits] =
    /^([+-]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i.exec(literal.replaceAll('_', '')) ?? [];
  if (!digits || digits.length > MAX_INTEGER_LENGTH) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  return int64(value) === value ? value : undefined;
}

export function readFloat(literal: string): number | undefined {
  const value = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(literal) ? Number(literal) : NaN;
  return Number.isFinite(value) ? value : undefined;
}
