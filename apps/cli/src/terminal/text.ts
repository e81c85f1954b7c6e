import { styleText } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** One line of output. Styles are data and every string is escaped as it is drawn, so no text can steer a terminal. */
export type Text = string | number | Styled | readonly Text[];

interface Styled {
  readonly style: Style;
  readonly text: Text;
}

interface Span {
  readonly text: string;
  readonly styles: readonly Style[];
}

const styled =
  (style: Style) =>
  (...text: Text[]): Text => ({ style, text });
export const bold = styled('bold');
export const dim = styled('dim');
export const red = styled('red');
export const green = styled('green');
export const yellow = styled('yellow');
export const cyan = styled('cyan');

/** Controls, and what breaks a line or reorders it. */
export const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Spells out whatever a terminal would act on, except the characters in `kept`. */
export function escaped(text: string, kept = ''): string {
  return text.replace(UNPRINTABLE, (found) =>
    kept.includes(found) ? found : (SHORT_ESCAPES[found] ?? unicodeEscape(found)),
  );
}

function spansOf(text: Text, styles: readonly Style[] = []): Span[] {
  if (typeof text !== 'object') return [{ text: escaped(String(text)), styles }];
  return 'style' in text ? spansOf(text.text, [...styles, text.style]) : text.flatMap((part) => spansOf(part, styles));
}

export function render(text: Text, coloured = false): string {
  const paint = (plain: string, style: Style): string => styleText(style, plain, { validateStream: false });
  return spansOf(text)
    .map((span) => (coloured && span.text !== '' ? span.styles.reduce(paint, span.text) : span.text))
    .join('');
}

function cellsOf(character: string): number {
  return /[\p{Mn}\p{Me}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);
}

/** In a terminal's cells. */
export function widthOf(text: Text): number {
  const plain = render(text);
  if (/^[ -~]*$/.test(plain)) return plain.length;
  return Array.from(plain).reduce((sum, character) => sum + cellsOf(character), 0);
}

/** Breaks at spaces, and inside a word only if it is longer than a line. */
export function wrap(text: Text, width: number): Text[] {
  if (widthOf(text) <= width) return [text];
  const lines: Text[][] = [[]];
  let used = 0;
  for (const { text: plain, styles } of spansOf(text)) {
    const words = plain.split(/( )/).flatMap((word) => (widthOf(word) > width ? Array.from(word) : word));
    for (const word of words) {
      const cells = widthOf(word);
      if (used + cells > width) {
        used = width;
        if (word === ' ') continue;
        lines.push([]);
        used = 0;
      }
      lines.at(-1)?.push(styles.reduce((inner: Text, style) => ({ style, text: inner }), word));
      used += cells;
    }
  }
  return lines;
}

/** Leaves out the parts that are empty. */
export function joined(parts: readonly (Text | false | null | undefined)[], separator: Text = ', '): Text {
  return parts
    .filter((part): part is Text => part !== false && part !== null && part !== undefined && widthOf(part) > 0)
    .flatMap((part, at) => (at === 0 ? [part] : [separator, part]));
}
