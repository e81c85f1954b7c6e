import { Decimal } from 'decimal.js';
import { hexOf, quote } from './literals.js';
import type { Meter } from './meter.js';
import { padExponent, show, showFloat, type Scalar } from './print.js';
import { isNil, typeOf, type Value } from './values.js';

const DIRECTIVE = /%([-+# 0]*)(\*|[1-9]\d*)?(?:\.(\*|\d*))?(?:\[(\d+)\])?(.?)/gsu;
/** The most that JavaScript can write out of a float. */
const MAX_FLOAT_DIGITS = 100;
const BASES = new Map(Object.entries({ d: 10, v: 10, b: 2, o: 8, x: 16, X: 16 }));
const PREFIXES = new Map(Object.entries({ b: '0b', o: '0', x: '0x', X: '0X' }));

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly verb: string;
}

function pad(text: string, { flags, width }: Directive, sign = ''): string {
  const room = width === 0 ? 0 : Math.max(width - sign.length - Array.from(text).length, 0);
  if (flags.includes('-')) return sign + text + ' '.repeat(room);
  return flags.includes('0') ? sign + '0'.repeat(room) + text : ' '.repeat(room) + sign + text;
}

function signOf(isNegative: boolean, { flags, verb }: Directive): string {
  return isNegative ? '-' : flags.includes('+') && verb !== 'v' ? '+' : flags.includes(' ') ? ' ' : '';
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  const character = (): string => (value >= 0n && value <= 0x10ffffn ? String.fromCodePoint(Number(value)) : '\ufffd');
  if (verb === 'c') return pad(character(), directive);
  if (verb === 'q') return pad(quote(character(), "'"), directive);
  if (verb === 'U') return pad(`U+${value.toString(16).toUpperCase().padStart(4, '0')}`, directive);
  const base = BASES.get(verb);
  if (base === undefined) return undefined;
  const digits = (value < 0n ? -value : value).toString(base).padStart(precision ?? 0, '0');
  const lead = signOf(value < 0n, directive) + (flags.includes('#') ? (PREFIXES.get(verb) ?? '') : '');
  const padding = precision === undefined ? directive : { ...directive, flags: flags.replaceAll('0', '') };
  return pad(verb === 'X' ? digits.toUpperCase() : digits, padding, lead);
}

function formatFloat(value: number, directive: Directive): string | undefined {
  const { verb } = directive;
  if (!'vgGeEfF'.includes(verb)) return undefined;
  if (!Number.isFinite(value)) return pad(showFloat(value), directive);
  const precision = directive.precision && Math.min(directive.precision, MAX_FLOAT_DIGITS);
  // Go rounds the exact value, and a tie to the even digit; `toFixed` would round it up.
  const exact = new Decimal(Math.abs(value).toExponential(MAX_FLOAT_DIGITS));
  let text: string;
  if ('fF'.includes(verb)) text = exact.toFixed(precision ?? 6, Decimal.ROUND_HALF_EVEN);
  else if ('eE'.includes(verb)) text = padExponent(exact.toExponential(precision ?? 6, Decimal.ROUND_HALF_EVEN));
  else text = showFloat(Math.abs(value), precision === 0 ? 1 : precision);
  return pad('EG'.includes(verb) ? text.toUpperCase() : text, directive, signOf(value < 0, directive));
}

function formatText(whole: string, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  const text = precision === undefined ? whole : Array.from(whole).slice(0, precision).join('');
  if (verb === 'q' || (verb === 'v' && flags.includes('#'))) return pad(quote(text), directive);
  if (verb === 's' || verb === 'v') return pad(text, directive);
  if (verb === 'x') return pad(hexOf(text), directive);
  return verb === 'X' ? pad(hexOf(text).toUpperCase(), directive) : undefined;
}

function formatScalar(value: Scalar, directive: Directive): string | undefined {
  if (typeof value === 'string') return formatText(value, directive);
  if (typeof value === 'bigint') return formatInteger(value, directive);
  if (typeof value === 'number') return formatFloat(value, directive);
  return 'tv'.includes(directive.verb) ? pad(String(value), directive) : undefined;
}

const described = (value: Value): string => (isNil(value) ? '<nil>' : `${typeOf(value)}=${show(value)}`);

function format(value: Value, directive: Directive, meter: Meter): string {
  const { verb, width, precision = 0 } = directive;
  if (isNil(value)) return 'vT'.includes(verb) ? pad('<nil>', directive) : `%!${verb}(<nil>)`;
  if (verb === 'T') return pad(typeOf(value), directive);
  meter.weigh(value);
  return show(value, (scalar) => {
    meter.afford(width + precision);
    return formatScalar(scalar, directive) ?? `%!${verb}(${described(scalar)})`;
  });
}

/** Go's `fmt.Sprintf`, which reports a mistake in its output. */
export function printf(layout: string, args: readonly Value[], meter: Meter): string {
  let next = 0;
  let isReordered = false;
  const amount = (text: string): number => Number(text === '*' ? args[next++] : text) || 0;
  const fill = (_: string, flags: string, width = '', digits?: string, position?: string, verb = ''): string => {
    meter.step();
    if (verb === '%') return verb;
    if (verb === '') return '%!(NOVERB)';
    const signedWidth = amount(width);
    const precision = digits === undefined ? undefined : Math.max(amount(digits), 0);
    if (position !== undefined) [next, isReordered] = [Number(position) - 1, true];
    if (next < 0 || next >= args.length) return `%!${verb}(${position === undefined ? 'MISSING' : 'BADINDEX'})`;
    const directive = { flags: signedWidth < 0 ? `${flags}-` : flags, width: Math.abs(signedWidth), precision, verb };
    return format(args[next++], directive, meter);
  };
  const text = layout.replace(DIRECTIVE, fill);
  return isReordered || next >= args.length ? text : `${text}%!(EXTRA ${args.slice(next).map(described).join(', ')})`;
}
