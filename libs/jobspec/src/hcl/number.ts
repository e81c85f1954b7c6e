import { Decimal } from 'decimal.js';
import { Problem } from './errors.js';

/** HCL's numbers have 512 bits, which is this many digits. */
const DIGITS = 154;
const GUARD_DIGITS = 16;
/** Keeps every number within what JSON's readers take, and its text short. */
const MAX_EXPONENT = 307;

const Precise = Decimal.clone({
  precision: DIGITS + GUARD_DIGITS,
  rounding: Decimal.ROUND_HALF_EVEN,
  maxE: MAX_EXPONENT,
  minE: -MAX_EXPONENT,
});

export type HclNumber = Decimal;

export function isNumber(value: unknown): value is HclNumber {
  return value instanceof Decimal;
}

/** Checks a result, and rounds away the error in its guard digits, so that `1 / 3 * 3` is 1. */
export function settled(number: HclNumber): HclNumber {
  if (number.isNaN()) throw new Problem('the result is not a number');
  if (!number.isFinite()) throw new Problem(`the number is too large: the limit is 1e${MAX_EXPONENT + 1}`);
  if (number.isZero()) return number.abs();
  if (number.sd() <= DIGITS) return number;
  const rounded = number.toSD(DIGITS);
  return rounded.sd() < DIGITS / 2 ? rounded : number.toSD(DIGITS + GUARD_DIGITS);
}

export function numberOf(value: number | bigint): HclNumber {
  return settled(new Precise(typeof value === 'bigint' ? value.toString() : value));
}

export function parseNumber(text: string): HclNumber | undefined {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? settled(new Precise(text)) : undefined;
}

export function formatNumber(number: HclNumber): string {
  return number.toSD(DIGITS).toFixed();
}
