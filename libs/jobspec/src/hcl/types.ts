import { didYouMean, HclError, quote } from './errors.js';
import { isNumber } from './number.js';
import { parseExpressionText } from './parse-expression.js';
import { keywordOf, type Expression } from './syntax.js';
import { Mapping, Sequence, type Value } from './value.js';

export type Type =
  | { readonly kind: 'any' | 'string' | 'number' | 'bool' }
  | { readonly kind: 'list' | 'set' | 'map'; readonly element: Type }
  | { readonly kind: 'tuple'; readonly items: readonly Type[] }
  | { readonly kind: 'object'; readonly attributes: ReadonlyMap<string, Type> };

const ANY: Type = { kind: 'any' };
const PRIMITIVES = ['any', 'string', 'number', 'bool'] as const;
const COLLECTIONS = ['list', 'set', 'map'] as const;

export function typeOf(value: Value): Type {
  if (value instanceof Sequence) {
    const items = value.items.map(typeOf);
    return value.kind === 'tuple' ? { kind: 'tuple', items } : { kind: value.kind, element: unify(items) ?? ANY };
  }
  if (value instanceof Mapping) {
    const attributes = new Map([...value.entries].map(([key, item]) => [key, typeOf(item)]));
    if (value.kind === 'object') return { kind: 'object', attributes };
    return { kind: 'map', element: unify([...attributes.values()]) ?? ANY };
  }
  if (value === null) return ANY;
  if (isNumber(value)) return { kind: 'number' };
  return { kind: typeof value === 'string' ? 'string' : 'bool' };
}

function partsOf(type: Type): readonly Type[] {
  if (type.kind === 'tuple') return type.items;
  if (type.kind === 'object') return [...type.attributes.values()];
  return 'element' in type ? [type.element] : [];
}

function unifyInto(kind: 'list' | 'set' | 'map', types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(partsOf));
  return element && { kind, element };
}

/** The type to which values of all these types convert, if there is one. */
export function unify(candidates: readonly Type[]): Type | undefined {
  const types = candidates.filter(({ kind }) => kind !== 'any');
  const [first = ANY] = types;
  if (types.length <= 1) return first;

  if (types.every((type) => type.kind === 'tuple') && first.kind === 'tuple') {
    if (types.some(({ items }) => items.length !== first.items.length)) return unifyInto('list', types);
    const items = first.items.map((_, index) => unify(types.map((type) => type.items[index] ?? ANY)));
    return items.every((item) => item !== undefined) ? { kind: 'tuple', items } : undefined;
  }
  if (types.every((type) => type.kind === 'object') && first.kind === 'object') {
    const names = [...first.attributes.keys()];
    const alike = types.every(
      ({ attributes: own }) => own.size === names.length && names.every((name) => own.has(name)),
    );
    if (!alike) return unifyInto('map', types);
    const attributes = new Map<string, Type>();
    for (const name of names) {
      const attribute = unify(types.map((type) => type.attributes.get(name) ?? ANY));
      if (!attribute) return undefined;
      attributes.set(name, attribute);
    }
    return { kind: 'object', attributes };
  }

  const allOf = (...kinds: Type['kind'][]): boolean => types.every(({ kind }) => kinds.includes(kind));
  if (allOf('set', 'tuple')) return unifyInto('set', types);
  if (allOf('list', 'set', 'tuple')) return unifyInto('list', types);
  if (allOf('map', 'object')) return unifyInto('map', types);
  if (allOf(first.kind)) return first;
  return allOf('string', 'number', 'bool') ? types.find(({ kind }) => kind === 'string') : undefined;
}

/** Reads a type as a file spells it: `list(object({ port = number }))`. */
export function readType(expression: Expression): Type {
  const { at } = expression;
  if (expression.kind === 'json-string') return readType(parseExpressionText(expression.text, at));
  const primitive = PRIMITIVES.find((name) => name === keywordOf(expression));
  if (primitive) return { kind: primitive };

  const [argument, surplus] = expression.kind === 'call' ? expression.args : [];
  const name = expression.kind === 'call' ? expression.name : keywordOf(expression);
  if (argument && !surplus) {
    const collection = COLLECTIONS.find((kind) => kind === name);
    if (collection) return { kind: collection, element: readType(argument) };
    if (name === 'tuple' && argument.kind === 'tuple') return { kind: 'tuple', items: argument.items.map(readType) };
    if (name === 'object' && argument.kind === 'object') {
      const attributes = argument.entries.map(({ key, value }): [string, Type] => {
        if (key.kind === 'literal' && typeof key.value === 'string') return [key.value, readType(value)];
        throw new HclError(key.at, "The key of an object's type must be a name.");
      });
      return { kind: 'object', attributes: new Map(attributes) };
    }
  }
  const known = 'string, number, bool, any, list(T), set(T), map(T), tuple([T]) or object({ name = T })';
  const subject = name === undefined ? 'This' : quote(name);
  throw new HclError(
    at,
    `${subject} is not a type. Write, without quotes, ${known}.${didYouMean(name ?? '', PRIMITIVES)}`,
  );
}
