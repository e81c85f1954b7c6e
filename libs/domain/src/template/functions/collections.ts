import { Fault } from '../language/errors.js';
import type { Meter } from '../language/meter.js';
import { show } from '../language/print.js';
import { anything, fixed, list, map, shallow, text, variadic } from '../language/signature.js';
import type { Functions, TemplateFunction } from '../language/signature.js';
import { compareText, isNil, isSame, isTrue, plain, sortedEntries, Struct, type Value } from '../language/values.js';
import { slice } from './builtins.js';

type Dictionary = Map<string, Value>;

function holds(collection: Value, wanted: Value): boolean {
  const given = plain(collection);
  if (typeof given === 'string') return given.includes(text(wanted));
  return Array.isArray(given) && given.some((item) => isSame(item, wanted));
}

/** For work that goes through `collection` once for each of `others`. */
function weighEach(others: readonly Value[], collection: Value, meter: Meter): void {
  others.forEach(() => meter.weigh(collection));
}

const containing = (decide: (held: boolean[]) => boolean): TemplateFunction =>
  fixed([list, anything], ([wanted, collection], { meter }) => {
    weighEach(wanted, collection, meter);
    return decide(wanted.map((each) => holds(collection, each)));
  });

function merge(target: Dictionary, source: Dictionary, overrides: boolean): Dictionary {
  for (const [key, value] of source) {
    const present = target.get(key);
    if (present instanceof Map && value instanceof Map) merge(present, value, overrides);
    else if (overrides || !isTrue(present)) target.set(key, value);
  }
  return target;
}

const merging = (overrides: boolean): TemplateFunction =>
  variadic([map], map, ([target], sources) => sources.reduce((all, each) => merge(all, each, overrides), target));

/** Keys with slashes, as maps within maps. */
function explode(pairs: Iterable<readonly [string, Value]>, meter: Meter): Dictionary {
  const top: Dictionary = new Map();
  for (const [path, value] of pairs) {
    const names = path.split('/');
    meter.step(names.length);
    let level = top;
    for (const name of names.slice(0, -1)) {
      const next = level.get(name) ?? new Map();
      if (!(next instanceof Map)) throw new Fault('a key is both a value and a folder');
      level.set(name, next);
      level = next;
    }
    level.set(names.at(-1) ?? '', value);
  }
  return top;
}

function fieldOf(value: Value, name: string): Value {
  if (!(value instanceof Struct) || !value.fields.has(name)) throw new Fault(`expected items with a field ${name}`);
  return value.fields.get(name);
}

function grouped(entries: readonly (readonly [string, Value])[]): Dictionary {
  const groups = new Map<string, Value[]>();
  for (const [name, item] of entries) {
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(item);
  }
  return groups;
}

function byKey(pairs: readonly Value[]): Dictionary {
  const entries = pairs.flatMap((pair): [string, Value][] => {
    const [top = '', ...rest] = text(fieldOf(pair, 'Key')).split('/');
    const fields = { Path: fieldOf(pair, 'Path'), Key: rest.join('/'), Value: fieldOf(pair, 'Value') };
    return rest.length === 0 ? [] : [[top, new Struct('key', fields)]];
  });
  return grouped(entries);
}

function scratchOf(pad: Dictionary): Struct {
  const inner = (key: string): Dictionary => map(pad.get(key) ?? pad.set(key, new Map()).get(key));
  const set = (target: Dictionary, key: string, value: Value, overrides: boolean): string => {
    if (overrides || !target.has(key)) target.set(key, value);
    return '';
  };
  const methods: Functions = {
    Key: fixed([text], ([key]) => pad.has(key)),
    Get: shallow(fixed([text], ([key]) => pad.get(key))),
    Set: shallow(fixed([text, anything], ([key, value]) => set(pad, key, value, true))),
    SetX: shallow(fixed([text, anything], ([key, value]) => set(pad, key, value, false))),
    MapSet: shallow(fixed([text, text, anything], ([key, name, value]) => set(inner(key), name, value, true))),
    MapSetX: shallow(fixed([text, text, anything], ([key, name, value]) => set(inner(key), name, value, false))),
    MapValues: fixed([text], ([key]) => (pad.has(key) ? sortedEntries(inner(key)).map(([, value]) => value) : [])),
  };
  return new Struct('scratch', {}, { methods: new Map(Object.entries(methods)) });
}

const isFilled = (value: Value): boolean => isTrue(plain(value));

export const collectionFunctions: Functions = {
  contains: fixed([anything, anything], ([wanted, collection]) => holds(collection, wanted)),
  in: fixed([anything, anything], ([collection, wanted]) => holds(collection, wanted)),
  containsAll: containing((held) => !held.includes(false)),
  containsAny: containing((held) => held.includes(true)),
  containsNone: containing((held) => !held.includes(true)),
  containsNotAll: containing((held) => held.includes(false)),
  byTag: fixed([list], ([services]) =>
    grouped(services.flatMap((each) => list(fieldOf(each, 'Tags')).map((tag) => [text(tag), each] as const))),
  ),
  byKey: fixed([list], ([pairs]) => byKey(pairs)),
  explode: fixed([list], ([pairs], { meter }) =>
    explode(
      pairs.map((pair) => [text(fieldOf(pair, 'Key')), fieldOf(pair, 'Value')]),
      meter,
    ),
  ),
  explodeMap: fixed([map], ([pairs], { meter }) => explode(sortedEntries(pairs), meter)),
  mergeMap: merging(false),
  mergeMapWithOverride: merging(true),
  scratch: shallow(
    fixed([], (_, { scratch, meter }) => {
      meter.step(8);
      return scratchOf(scratch);
    }),
  ),

  sprig_default: variadic([anything], anything, ([fallback], [value]) => (isFilled(value) ? value : fallback)),
  sprig_empty: shallow(fixed([anything], ([value]) => !isFilled(value))),
  sprig_coalesce: variadic([], anything, (_, values) => values.find(isFilled)),
  sprig_all: variadic([], anything, (_, values) => values.every(isFilled)),
  sprig_any: variadic([], anything, (_, values) => values.some(isFilled)),
  sprig_ternary: fixed([anything, anything, anything], ([yes, no, condition]) => (isTrue(condition) ? yes : no)),
  sprig_deepEqual: fixed([anything, anything], ([a, b]) => isSame(a, b)),
  sprig_fail: fixed([text], ([message]) => {
    throw new Fault(message);
  }),

  sprig_list: variadic([], anything, (_, values) => values),
  sprig_first: shallow(fixed([list], ([items]) => items[0])),
  sprig_last: shallow(fixed([list], ([items]) => items.at(-1))),
  sprig_rest: fixed([list], ([items]) => items.slice(1)),
  sprig_initial: fixed([list], ([items]) => items.slice(0, -1)),
  sprig_append: shallow(
    fixed([list, anything], ([items, item], { meter }) => {
      meter.afford(items.length);
      return [...items, item];
    }),
  ),
  sprig_prepend: fixed([list, anything], ([items, item]) => [item, ...items]),
  sprig_concat: variadic([], list, (_, lists) => lists.flat()),
  sprig_reverse: fixed([list], ([items]) => items.toReversed()),
  sprig_compact: fixed([list], ([items]) => items.filter(isFilled)),
  sprig_slice: slice,
  sprig_has: fixed([anything, anything], ([wanted, items]) => !isNil(items) && holds(list(items), wanted)),
  sprig_without: variadic([list], anything, ([items], unwanted, { meter }) => {
    weighEach(unwanted, items, meter);
    return items.filter((item) => !holds(unwanted, item));
  }),
  sprig_uniq: fixed([list], ([items]) => [
    ...new Map(items.map((item) => [`${typeof plain(item)} ${show(item)}`, item])).values(),
  ]),
  sprig_sortAlpha: fixed([list], ([items]) => items.map((item) => show(item)).sort(compareText)),

  sprig_dict: variadic([], anything, (_, values) => {
    const dictionary: Dictionary = new Map();
    for (let at = 0; at < values.length; at += 2) dictionary.set(show(values[at]), values[at + 1] ?? '');
    return dictionary;
  }),
  sprig_get: shallow(fixed([map, text], ([dictionary, key]) => dictionary.get(key) ?? '')),
  sprig_set: shallow(fixed([map, text, anything], ([dictionary, key, value]) => dictionary.set(key, value))),
  sprig_unset: shallow(
    fixed([map, text], ([dictionary, key]) => {
      dictionary.delete(key);
      return dictionary;
    }),
  ),
  sprig_hasKey: shallow(fixed([map, text], ([dictionary, key]) => dictionary.has(key))),
  sprig_keys: variadic([], map, (_, maps) => maps.flatMap((each) => sortedEntries(each).map(([key]) => key))),
  sprig_values: fixed([map], ([dictionary]) => sortedEntries(dictionary).map(([, value]) => value)),
  sprig_pick: variadic([map], text, ([all], keys) => new Map([...all].filter(([key]) => keys.includes(key)))),
  sprig_omit: variadic([map], text, ([all], keys) => new Map([...all].filter(([key]) => !keys.includes(key)))),
  sprig_merge: merging(false),
  sprig_mergeOverwrite: merging(true),
};
