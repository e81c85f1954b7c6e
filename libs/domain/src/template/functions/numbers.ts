import { Fault } from '../language/errors.js';
import { readFloat, readInteger } from '../language/literals.js';
import type { Meter } from '../language/meter.js';
import { show } from '../language/print.js';
import { anything, fixed, integer, ofText, variadic } from '../language/signature.js';
import type { Functions, TemplateFunction } from '../language/signature.js';
import { int64, plain, wrongType, type Value } from '../language/values.js';

type Operation<Kind> = (a: Kind, b: Kind) => Kind;

function number(value: Value): bigint | number {
  if (typeof value !== 'bigint' && typeof value !== 'number') throw wrongType('a number', value);
  return value;
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Fault('division by zero');
  return value;
}

const readDecimal = (given: string): bigint | undefined =>
  /^[+-]?\d+$/.test(given) ? readInteger(given.replace(/^([+-]?)0+(?=\d)/, '$1')) : undefined;

/** Sprig takes anything for a number, and what is none for zero. */
function looseFloat(value: Value): number {
  const given = plain(value);
  return typeof given === 'string' ? (readFloat(given) ?? 0) : typeof given === 'object' ? 0 : Number(given ?? 0);
}

function looseInteger(value: Value): bigint {
  const given = plain(value);
  if (typeof given === 'bigint') return given;
  if (typeof given === 'string') return readInteger(given.replace(/\.0*$/, '')) ?? 0n;
  const float = looseFloat(given);
  return Number.isFinite(float) ? int64(BigInt(Math.trunc(float))) : 0n;
}

const sum: Operation<bigint> = (a, b) => a + b;
const difference: Operation<bigint> = (a, b) => a - b;
const product: Operation<bigint> = (a, b) => a * b;
const quotient: Operation<bigint> = (a, b) => a / divisor(b);
const remainder: Operation<bigint> = (a, b) => a % divisor(b);
const least: Operation<bigint> = (a, b) => (a < b ? a : b);
const most: Operation<bigint> = (a, b) => (a > b ? a : b);

/** The piped value, which comes last, is the left operand. */
const arithmetic = (ofIntegers: Operation<bigint>, ofFloats: Operation<number>): TemplateFunction =>
  fixed([number, number], ([b, a]) =>
    typeof a === 'bigint' && typeof b === 'bigint' ? int64(ofIntegers(a, b)) : ofFloats(Number(a), Number(b)),
  );
const folding = (operation: Operation<bigint>): TemplateFunction =>
  variadic([looseInteger], looseInteger, ([first], rest) => rest.reduce((a, b) => int64(operation(a, b)), first));
const foldingFloats = (operation: Operation<number>): TemplateFunction =>
  variadic([looseFloat], looseFloat, ([first], rest) => rest.reduce((a, b) => operation(a, b), first));

const parser = (what: string, zero: Value, read: (given: string) => Value): TemplateFunction =>
  ofText((given) => {
    const value = given === '' ? zero : read(given);
    if (value === undefined) throw new Fault(`the text is not ${what}`);
    return value;
  });

function series(from: number, until: number, step: number, meter: Meter): Value[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((until - from) / step), 0);
  meter.step(length);
  return Array.from({ length }, (_, at) => BigInt(from + at * step));
}

export const numberFunctions: Functions = {
  add: arithmetic(sum, (a, b) => a + b),
  subtract: arithmetic(difference, (a, b) => a - b),
  multiply: arithmetic(product, (a, b) => a * b),
  divide: arithmetic(quotient, (a, b) => a / b),
  modulo: arithmetic(remainder, (a, b) => a % b),
  minimum: arithmetic(least, Math.min),
  maximum: arithmetic(most, Math.max),
  parseInt: parser('an integer', 0n, readDecimal),
  parseUint: parser('an unsigned integer', 0n, (given) => (given.startsWith('-') ? undefined : readDecimal(given))),
  parseFloat: parser('a number', 0, readFloat),
  parseBool: parser('true or false', false, (given) =>
    /^(1|t|true)$/i.test(given) ? true : /^(0|f|false)$/i.test(given) ? false : undefined,
  ),
  loop: variadic([anything], anything, ([first], rest, { meter }) => {
    const bound = (value: Value): number => integer(readDecimal(show(value)) ?? value);
    if (rest.length > 1) throw new Fault('wrong number of arguments: want 1 or 2');
    return rest.length > 0 ? series(bound(first), bound(rest[0]), 1, meter) : series(0, bound(first), 1, meter);
  }),

  sprig_add: folding(sum),
  sprig_add1: fixed([looseInteger], ([value]) => int64(value + 1n)),
  sprig_sub: folding(difference),
  sprig_mul: folding(product),
  sprig_div: folding(quotient),
  sprig_mod: folding(remainder),
  sprig_min: folding(least),
  sprig_max: folding(most),
  sprig_addf: foldingFloats((a, b) => a + b),
  sprig_subf: foldingFloats((a, b) => a - b),
  sprig_mulf: foldingFloats((a, b) => a * b),
  sprig_divf: foldingFloats((a, b) => a / b),
  sprig_floor: fixed([looseFloat], ([value]) => Math.floor(value)),
  sprig_ceil: fixed([looseFloat], ([value]) => Math.ceil(value)),
  sprig_round: fixed([looseFloat, integer], ([value, places]) => Math.round(value * 10 ** places) / 10 ** places),
  sprig_int: fixed([looseInteger], ([value]) => value),
  sprig_int64: fixed([looseInteger], ([value]) => value),
  sprig_float64: fixed([looseFloat], ([value]) => value),
  sprig_atoi: ofText((given) => readDecimal(given) ?? 0n),
  sprig_until: fixed([integer], ([until], { meter }) => series(0, until, until < 0 ? -1 : 1, meter)),
  sprig_untilStep: fixed([integer, integer, integer], (args, { meter }) => series(...args, meter)),
};
