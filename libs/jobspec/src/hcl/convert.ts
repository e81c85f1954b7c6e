import { Fatal, Problem, quote } from './errors.js';
import { formatNumber, isNumber, numberOf, parseNumber, type HclNumber } from './number.js';
import { typeOf, unify, type Type } from './types.js';
import { describeValue, Mapping, Sequence, setOf, type Value } from './value.js';

function mismatch(wanted: string, value: Value): Problem {
  return new Problem(`${wanted} is required, not ${describeValue(value)}`);
}

export function asString(value: Value): string {
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  if (isNumber(value)) return formatNumber(value);
  throw mismatch('a string', value);
}

export function asNumber(value: Value): HclNumber {
  const number = typeof value === 'string' ? parseNumber(value) : value;
  if (isNumber(number)) return number;
  throw mismatch('a number', value);
}

export function asInteger(value: Value): bigint {
  const number = asNumber(value);
  if (!number.isInteger()) throw new Problem('a whole number is required, not a fraction');
  return BigInt(number.toFixed());
}

export function asBool(value: Value): boolean {
  if (value === true || value === 'true' || value === '1') return true;
  if (value === false || value === 'false' || value === '0') return false;
  throw mismatch('true or false', value);
}

export function asItems(value: Value): readonly Value[] {
  if (value instanceof Sequence) return value.items;
  throw mismatch('a list', value);
}

export function asEntries(value: Value): ReadonlyMap<string, Value> {
  if (value instanceof Mapping) return value.entries;
  throw mismatch('a map', value);
}

/** The keys and values that `for` and `dynamic` visit. */
export function asPairs(value: Value): (readonly [Value, Value])[] {
  if (value instanceof Mapping) return [...value.entries];
  if (!(value instanceof Sequence)) throw mismatch('a list, set or map', value);
  return value.items.map((item, index) => [value.kind === 'set' ? item : numberOf(index), item]);
}

/** Names the part of a collection that a problem is about. */
export function inPart<Result>(key: string | number, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof Problem) || error instanceof Fatal) throw error;
    throw new Problem(`${typeof key === 'number' ? `item ${key}` : `key ${quote(key)}`}: ${error.message}`);
  }
}

/** The type that all of the values convert to. */
export function commonType(values: readonly Value[]): Type {
  const type = unify(values.map(typeOf));
  if (!type) throw new Problem('all items must have the same type');
  return type;
}

function convertAll(values: readonly Value[], element: Type, keys?: readonly string[]): Value[] {
  const type = element.kind === 'any' ? commonType(values) : element;
  return values.map((value, index) => inPart(keys?.[index] ?? index, () => convert(value, type)));
}

/** HCL's automatic conversion. Null is of every type. */
export function convert(value: Value, type: Type): Value {
  if (value === null) return null;
  switch (type.kind) {
    case 'any':
      return value;
    case 'string':
      return asString(value);
    case 'number':
      return asNumber(value);
    case 'bool':
      return asBool(value);
    case 'list':
      return new Sequence(convertAll(asItems(value), type.element), 'list');
    case 'set':
      return setOf(convertAll(asItems(value), type.element));
    case 'map': {
      const entries = asEntries(value);
      const keys = [...entries.keys()];
      const values = convertAll([...entries.values()], type.element, keys);
      return new Mapping(
        keys.map((key, index) => [key, values[index] ?? null]),
        'map',
      );
    }
    case 'tuple': {
      const items = asItems(value);
      if (items.length !== type.items.length) {
        throw new Problem(`a tuple of length ${type.items.length} is required, not of length ${items.length}`);
      }
      return new Sequence(type.items.map((item, index) => inPart(index, () => convert(items[index] ?? null, item))));
    }
    case 'object': {
      const entries = asEntries(value);
      const attributes = [...type.attributes].map(([name, attribute]): [string, Value] => {
        const given = entries.get(name);
        if (given === undefined) throw new Problem(`the attribute ${quote(name)} is required`);
        return [name, inPart(name, () => convert(given, attribute))];
      });
      return new Mapping(attributes);
    }
  }
}

export function listOf(items: readonly Value[]): Sequence {
  return new Sequence(convertAll(items, { kind: 'any' }), 'list');
}
