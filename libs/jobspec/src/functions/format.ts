import type { Budget } from '../hcl/budget.js';
import { asBool, asInteger, asNumber, asString } from '../hcl/convert.js';
import { Problem, quote } from '../hcl/errors.js';
import { isNumber, type HclNumber } from '../hcl/number.js';
import { checkSize, Sequence, sizeOf, type Value } from '../hcl/value.js';
import { charactersOf } from './characters.js';
import { define, type Arguments, type FunctionTable } from './define.js';
import { encodeJsonForHtml } from './encodings.js';

const VERB = /%([-+# 0]*)(\d{0,9})(?:\.(\d{0,9}))?(?:\[(\d{1,9})\])?(.?)/gsu;
const RADIXES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  b: [2, '0b'],
  o: [8, '0'],
  d: [10, ''],
  x: [16, '0x'],
};
const VERB_STEPS = 10;
/** More digits than any number has. */
const MAX_PRECISION = 512;

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

function exponential(number: HclNumber, precision?: number): string {
  return number.toExponential(precision).replace(/(?<=e[+-])\d$/, '0$&');
}

function magnitude(number: HclNumber, { flags, precision, letter }: Verb): string {
  if (precision && precision > MAX_PRECISION) throw new Problem(`a number's precision is at most ${MAX_PRECISION}`);
  const integer = RADIXES[letter.toLowerCase()];
  if (integer) {
    const digits = asInteger(number).toString(integer[0]);
    return (flags.includes('#') ? integer[1] : '') + digits.padStart(precision ?? 0, '0');
  }
  if (letter === 'f') return number.toFixed(precision ?? 6);
  if (letter === 'e' || letter === 'E') return exponential(number, precision ?? 6);
  const rounded = number.toSD(precision === undefined ? 154 : Math.max(precision, 1));
  const isPlain = rounded.e >= -4 && rounded.e < (precision === undefined ? 6 : Math.max(precision, 1));
  return isPlain ? rounded.toFixed() : exponential(rounded);
}

function renderNumber(number: HclNumber, verb: Verb): string {
  const { flags, width, letter } = verb;
  const sign = number.isNeg() ? '-' : (['+', ' '].find((flag) => flags.includes(flag)) ?? '');
  const digits = magnitude(number.abs(), verb);
  const zeros = flags.includes('0') && !flags.includes('-') ? width - sign.length : 0;
  return sign + (/[A-Z]/.test(letter) ? digits.toUpperCase() : digits).padStart(zeros, '0');
}

function render(value: Value, verb: Verb, budget: Budget): string {
  const { flags, precision, letter } = verb;
  if (letter === 'v') {
    if (flags.includes('#')) return encodeJsonForHtml(value);
    if (isNumber(value)) return renderNumber(value, verb);
    return typeof value === 'string' ? value : encodeJsonForHtml(value);
  }
  if (letter === 't') return String(asBool(value));
  if (/[bodxXeEfgG]/.test(letter)) return renderNumber(asNumber(value), verb);
  if (letter !== 's' && letter !== 'q')
    throw new Problem(`${quote(`%${letter}`)} is not a verb. For a percent sign, write %%`);
  const text = precision ? charactersOf(asString(value), budget).slice(0, precision).join('') : asString(value);
  return letter === 'q' ? encodeJsonForHtml(text) : text;
}

function pad(text: string, { flags, width }: Verb, budget: Budget): string {
  if (width === 0) return text;
  const missing = Math.max(0, width - charactersOf(text, budget).length);
  return flags.includes('-') ? text + ' '.repeat(missing) : (flags.includes('0') ? '0' : ' ').repeat(missing) + text;
}

function format(pattern: string, values: readonly Value[], budget: Budget): string {
  let [next, used, size] = [0, 0, 0];
  const text = pattern.replace(
    VERB,
    (_, flags: string, width: string, precision?: string, place?: string, letter = '') => {
      budget.spend(VERB_STEPS);
      if (letter === '%') return '%';
      const verb = {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        letter,
      };
      if (place) next = Number(place) - 1;
      const value = values[next++];
      if (value === undefined) throw new Problem(`the format needs value ${next}, and ${values.length} are given`);
      used = Math.max(used, next);
      checkSize((size += verb.width + sizeOf(value)));
      budget.spendOnSize(verb.width + sizeOf(value));
      return pad(render(value, verb, budget), verb, budget);
    },
  );
  if (used < values.length) throw new Problem(`the format uses ${used} of the ${values.length} values`);
  return text;
}

function formatList(args: Arguments): Value {
  const [pattern, values] = [args.text(0), args.values.slice(1)];
  const lengths = new Set(values.flatMap((value) => (value instanceof Sequence ? [value.items.length] : [])));
  if (lengths.size > 1) throw new Problem('all lists must have the same length');
  const [length = 1] = lengths;
  args.budget.spendOnSize(length * pattern.length);
  const lines = Array.from({ length }, (_, index) => {
    args.budget.spend(values.length);
    const row = values.map((value) => (value instanceof Sequence ? (value.items[index] ?? null) : value));
    return format(pattern, row, args.budget);
  });
  return new Sequence(lines, 'list');
}

export const formatFunctions: FunctionTable = {
  format: define([1, Infinity], (args) => format(args.text(0), args.values.slice(1), args.budget)),
  formatlist: define([1, Infinity], formatList),
};
