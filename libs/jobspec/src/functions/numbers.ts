import { asNumber } from '../hcl/convert.js';
import { Problem, quote } from '../hcl/errors.js';
import { numberOf, settled } from '../hcl/number.js';
import { define, type Arguments, type FunctionTable } from './define.js';

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** In base 2, the largest number that there is. */
const MAX_DIGITS = 1024;

function parseInteger(args: Arguments): bigint {
  const [text, base] = [args.text(0), args.whole(1, 2, DIGITS.length)];
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned.length > MAX_DIGITS) throw new Problem(`the number has more than the limit of ${MAX_DIGITS} digits`);
  args.budget.spend(unsigned.length);
  const digits = (base <= 36 ? unsigned.toLowerCase() : unsigned).split('').map((digit) => DIGITS.indexOf(digit));
  if (digits.length === 0 || digits.some((digit) => digit < 0 || digit >= base)) {
    throw new Problem(`${quote(text)} is not a whole number in base ${base}`);
  }
  const magnitude = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n);
  return text.startsWith('-') ? -magnitude : magnitude;
}

export const numberFunctions: FunctionTable = {
  abs: define(1, (args) => args.number(0).abs()),
  ceil: define(1, (args) => settled(args.number(0).ceil())),
  floor: define(1, (args) => settled(args.number(0).floor())),
  log: define(2, (args) => numberOf(Math.log(args.number(0).toNumber()) / Math.log(args.number(1).toNumber()))),
  max: define([1, Infinity], (args) => args.rest(0, asNumber).reduce((a, b) => (b.gt(a) ? b : a))),
  min: define([1, Infinity], (args) => args.rest(0, asNumber).reduce((a, b) => (b.lt(a) ? b : a))),
  parseint: define(2, (args) => numberOf(parseInteger(args))),
  pow: define(2, (args) => numberOf(args.number(0).toNumber() ** args.number(1).toNumber())),
  signum: define(1, (args) => numberOf(args.number(0).cmp(0))),
};
