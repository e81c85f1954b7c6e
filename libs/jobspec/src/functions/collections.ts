import { asEntries, asItems, asNumber, asString, commonType, convert, listOf } from '../hcl/convert.js';
import { Problem } from '../hcl/errors.js';
import { numberOf, settled } from '../hcl/number.js';
import { itemAt } from '../hcl/operators.js';
import { typeOf, unify } from '../hcl/types.js';
import { compareText, distinct, equal, Mapping, Sequence, setOf, sizeOf, type Value } from '../hcl/value.js';
import { charactersOf } from './characters.js';
import { define, type Arguments, type FunctionTable } from './define.js';

/** Nomad's limit too. */
const MAX_RANGE_LENGTH = 1024;
const SHALLOW = { shallow: true };

const isTuple = (value: Value): boolean => value instanceof Sequence && value.kind === 'tuple';
const isSet = (value: Value): boolean => value instanceof Sequence && value.kind === 'set';
const isMap = (value: Value): boolean => value instanceof Mapping && value.kind === 'map';

/** A tuple if the original is one, and otherwise a list. */
function like(original: Value, items: readonly Value[]): Sequence {
  const isMixed = isTuple(original) || (original instanceof Mapping && !isMap(original));
  return new Sequence(items, isMixed ? 'tuple' : 'list');
}

function keyAt(args: Arguments, index: number): Value {
  args.budget.spendOnSize(sizeOf(args.value(index)));
  return args.value(index);
}

function chunk(args: Arguments): Value {
  const { items } = listOf(args.items(0));
  const size = args.whole(1, 0) || items.length;
  const starts = items.map((_, index) => index).filter((index) => index % size === 0);
  return listOf(starts.map((start) => new Sequence(items.slice(start, start + size), 'list')));
}

function concatenate(args: Arguments): Value {
  const items = args.rest(0, asItems).flat();
  return args.values.some(isTuple) || !unify(items.map(typeOf)) ? new Sequence(items) : listOf(items);
}

function element(args: Arguments): Value {
  keyAt(args, 1);
  const items = args.items(0);
  if (items.length === 0) throw new Problem('the list is empty');
  return items.at(args.whole(1) % items.length) ?? null;
}

function flatten(items: readonly Value[], flat: Value[] = []): Value[] {
  for (const item of items) {
    if (item instanceof Sequence) flatten(item.items, flat);
    else flat.push(item);
  }
  return flat;
}

function lengthOf(args: Arguments): number {
  const value = args.value(0);
  if (typeof value === 'string') return charactersOf(value, args.budget).length;
  return value instanceof Mapping ? value.entries.size : args.items(0).length;
}

function lookUp(args: Arguments): Value {
  const [map, key] = [args.value(0), asString(keyAt(args, 1))];
  if (args.entries(0).has(key) || args.values.length < 3) return itemAt(map, key);
  // A map's default takes the type of its values.
  const [sample] = args.entries(0).values();
  const fallback = keyAt(args, 2);
  if (!isMap(map) || sample === undefined || sample instanceof Sequence || sample instanceof Mapping) return fallback;
  return args.as(2, (value) => convert(value, typeOf(sample)));
}

function range(args: Arguments): Value {
  const numbers = args.rest(0, asNumber);
  const [start, end] = numbers.length === 1 ? [numberOf(0), args.number(0)] : [args.number(0), args.number(1)];
  const step = numbers[2] ?? numberOf(end.lt(start) ? -1 : 1);
  if (step.isZero() || end.cmp(start) === -step.cmp(0))
    throw new Problem('the step must lead from the start to the end');
  const items: Value[] = [];
  for (let next = start; end.cmp(next) === step.cmp(0); next = settled(next.plus(step))) {
    args.budget.spend(2);
    if (items.push(next) > MAX_RANGE_LENGTH)
      throw new Problem(`it gives more than the limit of ${MAX_RANGE_LENGTH} numbers`);
  }
  return new Sequence(items, 'list');
}

function intersect(args: Arguments): Value {
  const lists = args.rest(0, asItems);
  const type = commonType(lists.flat());
  const sets = lists.map((items) => distinct(items.map((item) => convert(item, type))));
  return setOf([...sets.reduce((kept, set) => new Map([...set].filter(([key]) => kept.has(key)))).values()]);
}

function product(args: Arguments): Value {
  let rows: Value[][] = [[]];
  for (const [column, { items }] of args.rest(0, (list) => listOf(asItems(list))).entries()) {
    args.budget.spend(rows.length * items.length * (column + 2));
    rows = rows.flatMap((row) => items.map((item) => [...row, item]));
  }
  const list = new Sequence(
    rows.map((row) => new Sequence(row)),
    'list',
  );
  return args.values.some(isSet) ? setOf(list.items) : list;
}

function zip(args: Arguments): Value {
  const [keys, values] = [args.items(0), args.items(1)];
  if (keys.length !== values.length) throw new Problem(`there are ${keys.length} keys and ${values.length} values`);
  const entries = keys.map((key, index): [string, Value] => [asString(key), values[index] ?? null]);
  return new Mapping(entries, isTuple(args.value(1)) ? 'object' : 'map');
}

export const collectionFunctions: FunctionTable = {
  chunklist: define(2, chunk),
  coalesce: define([1, Infinity], ({ values }) => {
    const first = values.find((value) => value !== null);
    if (first === undefined) throw new Problem('all arguments are null');
    return convert(first, commonType(values));
  }),
  coalescelist: define([1, Infinity], ({ values }) => {
    const first = values.find((value) => value !== null && asItems(value).length > 0);
    if (first === undefined) throw new Problem('all lists are empty');
    return first;
  }),
  compact: define(1, (args) => {
    const kept = args.items(0).filter((item) => item !== null && item !== '');
    return listOf(kept.map(asString));
  }),
  concat: define([1, Infinity], concatenate),
  contains: define(2, (args) => args.items(0).some((item) => equal(item, args.value(1)))),
  distinct: define(1, (args) => new Sequence([...distinct(listOf(args.items(0)).items).values()], 'list')),
  element: define(2, element, SHALLOW),
  flatten: define(1, (args) => new Sequence(flatten(args.items(0)))),
  // Not a search, as in Terraform: in Nomad this is `collection[key]`.
  index: define(2, (args) => itemAt(args.value(0), keyAt(args, 1)), SHALLOW),
  keys: define(1, (args) => like(args.value(0), [...args.entries(0).keys()])),
  length: define(1, (args) => numberOf(lengthOf(args)), SHALLOW),
  lookup: define([2, 3], lookUp, SHALLOW),
  merge: define([0, Infinity], (args) => {
    const entries = args.rest(0, (value) => (value === null ? [] : [...asEntries(value)])).flat();
    return new Mapping(entries, args.values.length > 0 && args.values.every(isMap) ? 'map' : 'object');
  }),
  range: define([1, 3], range),
  reverse: define(1, (args) => {
    const value = args.value(0);
    if (value instanceof Sequence) return like(value, value.items.toReversed());
    return charactersOf(args.text(0), args.budget).reverse().join('');
  }),
  setintersection: define([1, Infinity], intersect),
  setproduct: define([2, Infinity], product),
  setunion: define([1, Infinity], (args) => setOf(listOf(args.rest(0, asItems).flat()).items)),
  slice: define(3, (args) => {
    const end = args.whole(2, 0, args.items(0).length);
    return like(args.value(0), args.items(0).slice(args.whole(1, 0, end), end));
  }),
  sort: define(1, (args) => listOf(args.items(0).map(asString).sort(compareText))),
  values: define(1, (args) => like(args.value(0), [...args.entries(0).values()])),
  zipmap: define(2, zip),
};
