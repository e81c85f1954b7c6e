import { Fault } from '../language/errors.js';
import { quote } from '../language/literals.js';
import type { Meter } from '../language/meter.js';
import { show } from '../language/print.js';
import { anything, fixed, integer, list, ofText, text, variadic, type Functions } from '../language/signature.js';
import { isNil, TypedMap, type Value } from '../language/values.js';

function split(whole: string, separator: string, meter: Meter): string[] {
  if (separator === '') meter.step(whole.length);
  return separator === '' ? Array.from(whole) : whole.split(separator);
}

function join(parts: readonly string[], separator: string, meter: Meter): string {
  meter.step(parts.length / 4);
  meter.afford(parts.length * separator.length);
  return parts.join(separator);
}

function repeat(piece: string, count: number, meter: Meter): string {
  if (count < 0) throw new Fault('the count must not be negative');
  meter.afford(piece.length * count);
  return piece.repeat(count);
}

function indent(whole: string, width: number, meter: Meter, indentsEmptyLines: boolean): string {
  const lines = whole.split('\n');
  const margin = repeat(' ', width, meter);
  meter.afford(lines.length * width);
  return lines.map((line) => (line !== '' || indentsEmptyLines ? margin + line : line)).join('\n');
}

function trimAll(cutset: string, whole: string): string {
  const [cut, characters] = [new Set(cutset), Array.from(whole)];
  const isKept = (character: string): boolean => !cut.has(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('');
}

const shown = (values: readonly Value[]): string[] => values.flatMap((value) => (isNil(value) ? [] : [show(value)]));
const wordsOf = (whole: string): string[] => whole.match(/\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?[\p{Ll}\d]+/gu) ?? [];
const namesOf = (path: string): string[] => path.split('/').filter((name) => name !== '');

const upper = ofText((given) => given.toUpperCase());
const lower = ofText((given) => given.toLowerCase());
const title = ofText((given) => given.replace(/(?<![\p{L}\p{N}_])\p{Ll}/gu, (letter) => letter.toUpperCase()));
const trimSpace = ofText((given) => given.trim());
const trimPrefix = fixed([text, text], ([cut, given]) => (given.startsWith(cut) ? given.slice(cut.length) : given));
const trimSuffix = fixed([text, text], ([cut, given]) =>
  given.endsWith(cut) ? given.slice(0, given.length - cut.length) : given,
);
const replace = fixed([text, text, text], ([old, fresh, given], { meter }) =>
  join(old === '' ? ['', ...split(given, '', meter), ''] : given.split(old), fresh, meter),
);

export const stringFunctions: Functions = {
  toUpper: upper,
  toLower: lower,
  toTitle: title,
  trim: trimSpace,
  trimSpace,
  trimPrefix,
  trimSuffix,
  replaceAll: replace,
  split: fixed([text, text], ([separator, given], { meter }) =>
    given.trim() === '' ? [] : split(given.trim(), separator, meter),
  ),
  splitToMap: fixed([text, text, text], ([between, within, given], { meter }) => {
    const pairs = split(given.trim(), between, meter).flatMap((pair): [string, string][] => {
      const at = pair.indexOf(within);
      return at < 0 ? [] : [[pair.slice(0, at), pair.slice(at + within.length)]];
    });
    return new TypedMap(pairs, '');
  }),
  join: fixed([text, list], ([separator, parts], { meter }) => join(shown(parts), separator, meter)),
  indent: fixed([integer, text], ([width, given], { meter }) => indent(given, width, meter, false)),

  sprig_upper: upper,
  sprig_lower: lower,
  sprig_title: title,
  sprig_trim: trimSpace,
  sprig_trimAll: fixed([text, text], ([cutset, given]) => trimAll(cutset, given)),
  sprig_trimPrefix: trimPrefix,
  sprig_trimSuffix: trimSuffix,
  sprig_replace: replace,
  sprig_nospace: ofText((given) => given.replace(/\s/g, '')),
  sprig_snakecase: ofText((given) => wordsOf(given).join('_').toLowerCase()),
  sprig_kebabcase: ofText((given) => wordsOf(given).join('-').toLowerCase()),
  sprig_camelcase: ofText((given) => given.replace(/(?:^|[_ -])(\p{L})/gu, (_, first: string) => first.toUpperCase())),
  sprig_contains: fixed([text, text], ([part, given]) => given.includes(part)),
  sprig_hasPrefix: fixed([text, text], ([part, given]) => given.startsWith(part)),
  sprig_hasSuffix: fixed([text, text], ([part, given]) => given.endsWith(part)),
  sprig_repeat: fixed([integer, text], ([count, given], { meter }) => repeat(given, count, meter)),
  sprig_trunc: fixed([integer, text], ([count, given]) => (count < 0 ? given.slice(count) : given.slice(0, count))),
  sprig_substr: fixed([integer, integer, text], ([from, to, given]) =>
    given.slice(Math.max(from, 0), to < 0 ? undefined : to),
  ),
  sprig_indent: fixed([integer, text], ([width, given], { meter }) => indent(given, width, meter, true)),
  sprig_nindent: fixed([integer, text], ([width, given], { meter }) => `\n${indent(given, width, meter, true)}`),
  sprig_quote: variadic([], anything, (_, values) =>
    shown(values)
      .map((each) => quote(each))
      .join(' '),
  ),
  sprig_squote: variadic([], anything, (_, values) =>
    shown(values)
      .map((each) => `'${each}'`)
      .join(' '),
  ),
  sprig_cat: variadic([], anything, (_, values) => shown(values).join(' ')),
  sprig_toString: fixed([anything], ([value]) => show(value)),
  sprig_toStrings: fixed([list], ([values]) => shown(values)),
  sprig_join: fixed([text, anything], ([separator, parts], { meter }) => join(shown([parts].flat()), separator, meter)),
  sprig_splitList: fixed([text, text], ([separator, given], { meter }) => split(given, separator, meter)),
  sprig_split: fixed([text, text], ([separator, given], { meter }) => {
    const parts = split(given, separator, meter).map((part, at): [string, string] => [`_${at}`, part]);
    return new TypedMap(parts, '');
  }),
  sprig_base: ofText((path) => namesOf(path).at(-1) ?? (path === '' ? '.' : '/')),
  sprig_dir: ofText((path) => {
    const names = namesOf(path.slice(0, path.lastIndexOf('/') + 1));
    return (path.startsWith('/') ? '/' : '') + names.join('/') || '.';
  }),
  sprig_ext: ofText((path) => /\.[^./]*$/.exec(path)?.[0] ?? ''),
};
