import type { Budget } from './budget.js';
import { asBool, asInteger, asNumber, asString } from './convert.js';
import { didYouMean, Problem, quote } from './errors.js';
import { settled, type HclNumber } from './number.js';
import type { BinaryOperator } from './syntax.js';
import { describeValue, equal, Mapping, Sequence, sizeOf, type Value } from './value.js';

/** A division to full precision takes as long as this many plain expressions. */
const DIVISION_STEPS = 30;

function calculate(operator: BinaryOperator, a: HclNumber, b: HclNumber): Value {
  switch (operator) {
    case '<':
      return a.lt(b);
    case '<=':
      return a.lte(b);
    case '>':
      return a.gt(b);
    case '>=':
      return a.gte(b);
    case '+':
      return settled(a.plus(b));
    case '-':
      return settled(a.minus(b));
    case '*':
      return settled(a.times(b));
    case '%':
      return b.isZero() ? a : settled(a.mod(b));
    default:
      if (b.isZero()) throw new Problem('division by zero');
      return settled(a.div(b));
  }
}

export function applyOperator(operator: BinaryOperator, left: Value, right: Value, budget: Budget): Value {
  budget.spendOnSize(sizeOf(left) + sizeOf(right));
  if (operator === '==' || operator === '!=') return equal(left, right) === (operator === '==');
  if (operator === '&&' || operator === '||') {
    const [a, b] = [asBool(left), asBool(right)];
    return operator === '&&' ? a && b : a || b;
  }
  if (operator === '/' || operator === '%') budget.spend(DIVISION_STEPS);
  return calculate(operator, asNumber(left), asNumber(right));
}

/** `collection[key]` and `collection.key` */
export function itemAt(collection: Value, key: Value): Value {
  if (collection instanceof Mapping) {
    const name = asString(key);
    const value = collection.entries.get(name);
    if (value !== undefined) return value;
    throw new Problem(
      `the ${collection.kind} has no key ${quote(name)}.${didYouMean(name, collection.entries.keys())}`,
    );
  }
  if (!(collection instanceof Sequence) || collection.kind === 'set') {
    throw new Problem(`${describeValue(collection)} has no keys or indexes`);
  }
  const index = Number(asInteger(key));
  const item = collection.items[index];
  if (item !== undefined) return item;
  throw new Problem(`there is no index ${index} in a ${collection.kind} of length ${collection.items.length}`);
}
