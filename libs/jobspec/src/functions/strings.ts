import type { Matcher, RE2JS } from 're2js';
// Not through the domain's index, whose schemas would slow every start of `drover job`.
import { compilePattern, compilingWeight } from '../../../domain/src/constraint/pattern.js';
import type { Budget } from '../hcl/budget.js';
import { asItems, asString } from '../hcl/convert.js';
import { Problem } from '../hcl/errors.js';
import { numberOf } from '../hcl/number.js';
import { checkSize, Sequence } from '../hcl/value.js';
import { charactersOf } from './characters.js';
import { define, onText, type Arguments, type FunctionTable } from './define.js';

const STEPS_PER_PATTERN_WEIGHT = 10;
/** Instructions of a pattern, times characters of text, that one step stands for. */
const MATCHING_PER_STEP = 16;

function joined(parts: readonly string[], separator: string): string {
  checkSize(parts.reduce((length, part) => length + part.length, (parts.length - 1) * separator.length));
  return parts.join(separator);
}

function split(text: string, separator: string, budget: Budget): string[] {
  // At worst, a search compares the whole separator at every place.
  budget.spendOnSize((text.length * separator.length) / 64);
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  budget.spend(parts.length / 4);
  return parts;
}

function replace(args: Arguments): string {
  const parts = split(args.text(0), args.text(1), args.budget);
  return joined(args.text(1) === '' ? ['', ...parts, ''] : parts, args.text(2));
}

/** Go maps one character to one, so that ß stays ß. */
function recased(text: string, budget: Budget, change: (text: string) => string): string {
  if (!/[\u0080-\uFFFF]/.test(text)) return change(text);
  budget.spend(text.length);
  return Array.from(text, (one) => (change(one).length === one.length ? change(one) : one)).join('');
}

function title(text: string, budget: Budget): string {
  budget.spend(text.length / 2);
  return text.replace(/(?<=^|[^\w\u0080-\u{10FFFF}]|\s)\p{Ll}/gu, (first) => upper(first, budget));
}

function upper(text: string, budget: Budget): string {
  return recased(text, budget, (part) => part.toUpperCase());
}

function trim(text: string, unwanted: string, budget: Budget, fromStart = true): string {
  budget.spend((text.length + unwanted.length) / 4);
  const [characters, set] = [Array.from(text), new Set(unwanted)];
  const end = characters.findLastIndex((one) => !set.has(one)) + 1;
  return characters.slice(fromStart ? characters.findIndex((one) => !set.has(one)) : 0, end).join('');
}

function substring(args: Arguments): string {
  const characters = charactersOf(args.text(0), args.budget).slice(args.whole(1));
  return (args.whole(2) < 0 ? characters : characters.slice(0, args.whole(2))).join('');
}

/** Fills in `$1`, `$name` and `${name}`. A group that the pattern lacks gives nothing. */
function expand(replacement: string, matcher: Matcher, pattern: RE2JS): string {
  let size = 0;
  return replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    const group = /^\d+$/.test(name) ? Number(name) : pattern.namedGroups()[name];
    const text = typeof group === 'number' && group <= pattern.groupCount() ? (matcher.group(group) ?? '') : '';
    checkSize((size += text.length));
    return text;
  });
}

function replacePattern(args: Arguments): string {
  const [text, source, replacement, { budget }] = [args.text(0), args.text(1), args.text(2), args];
  budget.spend(source.length + compilingWeight(source) * STEPS_PER_PATTERN_WEIGHT);
  const pattern = compilePattern(source);
  if (typeof pattern === 'string') throw new Problem(`invalid pattern: ${pattern}`);
  const matcher = pattern.matcher(text);
  let result = '';
  let end = -1;
  for (;;) {
    // Each search may read all of the rest.
    budget.spend(((text.length - end) * pattern.programSize()) / MATCHING_PER_STEP + replacement.length + 10);
    if (!matcher.find()) return result + text.slice(Math.max(end, 0));
    // As in Go, an empty match right after another match does not count.
    if (matcher.end() === end) continue;
    result += text.slice(Math.max(end, 0), matcher.start()) + expand(replacement, matcher, pattern);
    checkSize(result.length);
    end = matcher.end();
  }
}

export const stringFunctions: FunctionTable = {
  chomp: onText((text, budget) => trim(text, '\r\n', budget, false)),
  indent: define(2, (args) => {
    checkSize(args.whole(0, 0));
    return joined(split(args.text(1), '\n', args.budget), `\n${' '.repeat(args.whole(0))}`);
  }),
  join: define([2, Infinity], (args) =>
    joined(args.rest(1, (list) => asItems(list).map(asString)).flat(), args.text(0)),
  ),
  lower: onText((text, budget) => recased(text, budget, (part) => part.toLowerCase())),
  regex_replace: define(3, replacePattern),
  replace: define(3, replace),
  split: define(2, (args) => new Sequence(split(args.text(1), args.text(0), args.budget), 'list')),
  strlen: onText((text, budget) => numberOf(charactersOf(text, budget).length)),
  strrev: onText((text, budget) => charactersOf(text, budget).reverse().join('')),
  substr: define(3, substring),
  title: onText(title),
  trim: define(2, (args) => trim(args.text(0), args.text(1), args.budget)),
  trimprefix: define(2, (args) => args.text(0).slice(args.text(0).startsWith(args.text(1)) ? args.text(1).length : 0)),
  trimspace: onText((text) => text.trim()),
  trimsuffix: define(2, (args) => {
    const [text, suffix] = [args.text(0), args.text(1)];
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  upper: onText(upper),
};
