// Nomad's variables, and Consul's keys, which Drover keeps in variables.
import { Fault } from '../language/errors.js';
import { fixed, ofText, text, variadic, type Functions, type TemplateFunction } from '../language/signature.js';
import { sortedEntries, Struct, TypedMap, type Value } from '../language/values.js';
import type { VariableHeading } from '../needs.js';
import type { Sources } from '../sources.js';
import { timeValue } from './time.js';

const withoutSlashes = (path: string): string => path.split('/').filter(Boolean).join('/');

/** `path@namespace` may name the task's own namespace only. */
function pathOf(query: string, { world }: Sources): string {
  const [path = '', namespace = world.namespace] = query.trim().split('@');
  if (namespace !== world.namespace) throw new Fault('a task may read variables only in its own namespace and region');
  return path.replace(/^\/+/, '');
}

function headingFields(heading: VariableHeading): Record<string, Value> {
  return {
    Namespace: heading.namespace,
    Path: heading.path,
    CreateIndex: BigInt(heading.createIndex),
    ModifyIndex: BigInt(heading.modifyIndex),
    CreateTime: timeValue(heading.createTimeMs),
    ModifyTime: timeValue(heading.modifyTimeMs),
  };
}

const headingValue = (heading: VariableHeading): Struct =>
  new Struct('variable', headingFields(heading), { text: heading.path, data: new Struct('', headingFields(heading)) });

const itemValue = (Key: string, Value: string): Struct =>
  new Struct('item', { Key, Value }, { text: Value, data: Value });

function itemsValue(heading: VariableHeading, pairs: readonly [string, string][]): TypedMap {
  const sorted = sortedEntries(new Map(pairs));
  const entries = sorted.map(([key, value]) => [key, itemValue(key, value)] as const);
  const items = new TypedMap(entries, itemValue('', ''));
  const members: Readonly<Record<string, () => Value>> = {
    Keys: () => sorted.map(([key]) => key),
    Values: () => sorted.map(([, value]) => value),
    Tuples: () => sorted.map(([K, V]) => new Struct('tuple', { K, V })),
    ItemsMap: () => new Map(sorted),
    Metadata: () => headingValue(heading),
    Parent: () => new Struct('variable', { ...headingFields(heading), Items: items }),
  };
  for (const [name, member] of Object.entries(members)) items.methods.set(name, fixed([], member));
  return items;
}

/** The safe form waits until there is something to list. */
const listing = (isSafe: boolean): TemplateFunction =>
  variadic([], text, (_, [query = ''], { sources }) => {
    const name = pathOf(query, sources);
    const finding = sources.read({ kind: 'variables', name });
    if (finding?.kind !== 'variables') return [];
    if (isSafe && finding.headings.length === 0) sources.missing.add(`nomad.var.list(${name})`);
    return finding.headings.map(headingValue);
  });

/** A region has one store of keys, so `@datacenter` changes nothing. */
const keyNameOf = (query: string): string => withoutSlashes(query.split('@', 1)[0] ?? '');

function readKey(query: string, sources: Sources, isRequired = false): string | undefined {
  const name = keyNameOf(query);
  const requiredAs = isRequired ? `kv.block(${name}), which is the variable consul/${name}` : undefined;
  const finding = sources.read({ kind: 'key', name }, requiredAs);
  return finding?.kind === 'text' ? finding.text : undefined;
}

const keyListing = ({ isDeep, isSafe }: { isDeep: boolean; isSafe: boolean }): TemplateFunction =>
  ofText((query, { sources, meter }) => {
    const name = keyNameOf(query);
    const finding = sources.read({ kind: 'keys', name });
    if (finding?.kind !== 'keys') return [];
    meter.step(finding.pairs.length);
    const pairs = finding.pairs.filter(([key]) => isDeep || !key.includes('/'));
    if (isSafe && pairs.length === 0) sources.missing.add(`kv.list(${name})`);
    return pairs.map(([Key, Value]) => new Struct('key', { Path: withoutSlashes(`${name}/${Key}`), Key, Value }));
  });

export const variableFunctions: Functions = {
  nomadVar: ofText((query, { sources }) => {
    const name = pathOf(query, sources);
    const finding = sources.read({ kind: 'variable', name }, `nomad.var.block(${name}@${sources.world.namespace})`);
    return finding?.kind === 'variable' ? itemsValue(finding.heading, finding.items) : undefined;
  }),
  nomadVarExists: ofText(
    (query, { sources }) => sources.read({ kind: 'variable', name: pathOf(query, sources) })?.kind === 'variable',
  ),
  nomadVarList: listing(false),
  nomadVarListSafe: listing(true),
  key: ofText((query, { sources }) => readKey(query, sources, true) ?? ''),
  keyExists: ofText((query, { sources }) => readKey(query, sources) !== undefined),
  keyOrDefault: fixed([text, text], ([query, fallback], { sources }) => readKey(query, sources) || fallback),
  ls: keyListing({ isDeep: false, isSafe: false }),
  safeLs: keyListing({ isDeep: false, isSafe: true }),
  tree: keyListing({ isDeep: true, isSafe: false }),
  safeTree: keyListing({ isDeep: true, isSafe: true }),
};
