// The functions of Go's text/template itself. `and` and `or` are the executor's.
import { Fault } from '../language/errors.js';
import { hexOf } from '../language/literals.js';
import { show, showAll } from '../language/print.js';
import { printf } from '../language/printf.js';
import { anything, fixed, integer, shallow, text, variadic } from '../language/signature.js';
import type { Functions, TemplateFunction } from '../language/signature.js';
import {
  bytesOf,
  compareText,
  elementOf,
  isNil,
  isTrue,
  plain,
  textOf,
  typeOf,
  wrongType,
} from '../language/values.js';
import type { Value } from '../language/values.js';

const incomparable = (a: Value, b: Value): Fault => new Fault(`cannot compare ${typeOf(a)} with ${typeOf(b)}`);
const isNumber = (value: Value): value is bigint | number => typeof value === 'bigint' || typeof value === 'number';

function order(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (!isNumber(a) || !isNumber(b)) throw incomparable(a, b);
  return a < b ? -1 : a > b ? 1 : 0;
}

function equals(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (isNumber(a) && isNumber(b)) return order(a, b) === 0;
  if (typeOf(a) !== typeOf(b) || Array.isArray(a) || a instanceof Map) throw incomparable(a, b);
  return a === b;
}

const ordering = (holds: (sign: number) => boolean): TemplateFunction =>
  fixed([plain, plain], ([a, b]) => holds(order(a, b)));

function sequenceOf(value: Value): Uint8Array | Value[] {
  const given = plain(value);
  if (typeof given === 'string') return bytesOf(given);
  if (!Array.isArray(given)) throw wrongType('a list, a map or a string', value);
  return given;
}

function index(collection: Value, key: Value): Value {
  if (collection instanceof Map) return elementOf(collection, text(key));
  const [items, at] = [sequenceOf(collection), integer(key)];
  if (at < 0 || at >= items.length) throw new Fault(`index out of range: the length is ${items.length}`);
  return Array.isArray(items) ? items[at] : BigInt(items[at] ?? 0);
}

export const slice = variadic([sequenceOf], integer, ([items], [from = 0, to = items.length]) => {
  if (from < 0 || from > to || to > items.length) throw new Fault(`index out of range: the length is ${items.length}`);
  return Array.isArray(items) ? items.slice(from, to) : textOf(items.slice(from, to));
});

const HTML = new Map(Object.entries({ '"': '&#34;', "'": '&#39;', '&': '&amp;', '<': '&lt;', '>': '&gt;' }));

const escaper = (pattern: RegExp, escape: (character: string) => string): TemplateFunction =>
  variadic([], anything, (_, values, { meter }) =>
    showAll(values).replace(pattern, (character) => {
      meter.step();
      return escape(character);
    }),
  );

export const builtins: Functions = {
  not: shallow(fixed([anything], ([value]) => !isTrue(value))),
  eq: variadic([plain, plain], plain, ([value, first], rest) => [first, ...rest].some((each) => equals(value, each))),
  ne: fixed([plain, plain], ([a, b]) => !equals(a, b)),
  lt: ordering((sign) => sign < 0),
  le: ordering((sign) => sign <= 0),
  gt: ordering((sign) => sign > 0),
  ge: ordering((sign) => sign >= 0),
  len: shallow(fixed([anything], ([value]) => BigInt(value instanceof Map ? value.size : sequenceOf(value).length))),
  index: shallow(variadic([anything], anything, ([collection], keys) => keys.reduce(index, collection))),
  slice,
  print: variadic([], anything, (_, values) => showAll(values)),
  println: variadic([], anything, (_, values) => `${values.map((value) => show(value)).join(' ')}\n`),
  printf: variadic([text], anything, ([layout], values, { meter }) => printf(layout, values, meter)),
  html: escaper(/["'&<>]/g, (character) => HTML.get(character) ?? character),
  js: escaper(/[\\'"<>&=\p{Cc}\p{Zl}\p{Zp}]/gu, (character) =>
    '\\\'"'.includes(character)
      ? `\\${character}`
      : `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  ),
  urlquery: escaper(/[^\w.~-]/gu, (character) =>
    character === ' ' ? '+' : hexOf(character).toUpperCase().replace(/../g, '%$&'),
  ),
};
