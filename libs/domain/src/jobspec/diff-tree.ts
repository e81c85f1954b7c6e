// Compares two blocks of a spec field by field, in the shape that `nomad job plan` prints.
import { isRecord } from './lenient.js';

export type DiffType = 'None' | 'Added' | 'Deleted' | 'Edited';

export interface FieldDiff {
  Type: DiffType;
  Name: string;
  Old: string;
  New: string;
  Annotations: string[];
}

export interface BlockDiff {
  Type: DiffType;
  Fields: FieldDiff[];
  Objects: ObjectDiff[];
}

export interface ObjectDiff extends BlockDiff {
  Name: string;
}

type Block = Readonly<Record<string, unknown>>;

/** Users' own keys, shown as `Env[KEY]` among the fields of their block. */
const MAPS = new Set(['Meta', 'Env', 'Header']);

/** Lists of blocks: what one item is called, and the fields that say which item it is. */
const LISTS = new Map([
  ['Constraints', { name: 'Constraint', identity: ['LTarget', 'Operand', 'RTarget'] }],
  ['Spreads', { name: 'Spread', identity: ['Attribute'] }],
  ['SpreadTarget', { name: 'SpreadTarget', identity: ['Value'] }],
  ['Networks', { name: 'Network', identity: [] }],
  ['ReservedPorts', { name: 'Static Port', identity: ['Label'] }],
  ['DynamicPorts', { name: 'Dynamic Port', identity: ['Label'] }],
  ['Services', { name: 'Service', identity: ['Name'] }],
  ['Checks', { name: 'Check', identity: ['Name'] }],
]);

export function isChanged(diff: { Type: DiffType }): boolean {
  return diff.Type !== 'None';
}

export function diffType(from: unknown, to: unknown, edited: boolean): DiffType {
  if (from === undefined) return to === undefined ? 'None' : 'Added';
  if (to === undefined) return 'Deleted';
  return edited ? 'Edited' : 'None';
}

/** Matches the items of two lists by key. Items that share a key are matched in order. */
export function pairUp<Item>(
  from: readonly Item[],
  to: readonly Item[],
  keyOf: (item: Item) => string,
): [Item | undefined, Item | undefined][] {
  const unmatched = new Map<string, Item[]>();
  for (const item of from) {
    const key = keyOf(item);
    const items = unmatched.get(key) ?? [];
    items.push(item);
    unmatched.set(key, items);
  }
  const pairs = to.map((item): [Item | undefined, Item] => [unmatched.get(keyOf(item))?.shift(), item]);
  return [...pairs, ...[...unmatched.values()].flat().map((item): [Item, undefined] => [item, undefined])];
}

function fieldDiff(Name: string, from: string | undefined, to: string | undefined): FieldDiff {
  return { Type: diffType(from, to, from !== to), Name, Old: from ?? '', New: to ?? '', Annotations: [] };
}

/** Every scalar under the value, by a name such as `args[0]`. */
function flatten(name: string, value: unknown): [string, string][] {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
    return [[name, String(value)]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => flatten(`${name}[${key}]`, member));
}

function diffFields(from: [string, string][], to: [string, string][]): FieldDiff[] {
  return pairUp(from, to, ([name]) => name).map(([old, now]) => fieldDiff((now ?? old)?.[0] ?? '', old?.[1], now?.[1]));
}

function objectDiff(Name: string, from: unknown, to: unknown, Fields: FieldDiff[]): ObjectDiff {
  return { Type: diffType(from, to, Fields.some(isChanged)), Name, Fields, Objects: [] };
}

/** A driver's config has no known shape, so all of it is shown as fields. */
function diffConfig(from: Block | undefined, to: Block | undefined): ObjectDiff {
  const scalars = (config: Block = {}): [string, string][] =>
    Object.entries(config).flatMap(([key, value]) => flatten(key, value));
  return objectDiff('Config', from, to, diffFields(scalars(from), scalars(to)));
}

function diffList(key: string, from: unknown[], to: unknown[]): ObjectDiff[] {
  const list = LISTS.get(key);
  if (!list) {
    const fields = pairUp(from.map(String), to.map(String), (text) => text).map(([old, now]) =>
      fieldDiff(key, old, now),
    );
    return [objectDiff(key, from[0], to[0], fields)];
  }
  const identityOf = (item: Block): string => JSON.stringify(list.identity.map((field) => item[field]));
  return pairUp(from.filter(isRecord), to.filter(isRecord), identityOf).map(([old, now]) => ({
    ...diffBlock(old, now),
    Name: list.name,
  }));
}

function diffNested(key: string, from: unknown, to: unknown): ObjectDiff[] {
  if (Array.isArray(from) || Array.isArray(to))
    return diffList(key, Array.isArray(from) ? from : [], Array.isArray(to) ? to : []);
  const [old, now] = [from, to].map((value) => (isRecord(value) ? value : undefined));
  return [key === 'Config' ? diffConfig(old, now) : { ...diffBlock(old, now), Name: key }];
}

/** Unchanged fields are kept, as context for the changed ones. Unchanged inner blocks are not. */
export function diffBlock(from: Block | undefined, to: Block | undefined, skip: readonly string[] = []): BlockDiff {
  const keys = Object.keys({ ...from, ...to })
    .filter((key) => !skip.includes(key))
    .sort();
  const isNested = (key: string): boolean =>
    !MAPS.has(key) && [from?.[key], to?.[key]].some((value) => typeof value === 'object' && value !== null);
  // An empty field of the spec is one that is not set.
  const scalars = (block: Block = {}): [string, string][] =>
    keys.filter((key) => !isNested(key) && block[key] !== '').flatMap((key) => flatten(key, block[key]));

  const Fields = diffFields(scalars(from), scalars(to));
  const Objects = keys
    .filter(isNested)
    .flatMap((key) => diffNested(key, from?.[key], to?.[key]))
    .filter(isChanged);
  return { Type: diffType(from, to, Objects.length > 0 || Fields.some(isChanged)), Fields, Objects };
}
