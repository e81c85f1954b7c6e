import type { Budget } from '../hcl/budget.js';
import { HclError, located } from '../hcl/errors.js';
import { isNumber } from '../hcl/number.js';
import { keywordOf, type Body, type Entry, type Expression } from '../hcl/syntax.js';
import type { Json, JsonObject } from '../hcl/value.js';
import { blank, isApiKey, type Field, type Table } from './table.js';

const nameOf = ({ key }: Entry): string => keywordOf(key) ?? '';

/** The job, if the body is the API's JSON, with or without `{"Job": ...}` around it, and not HCL's JSON syntax. */
export function apiJobIn(body: Body): Expression | undefined {
  if (body.syntax !== 'json') return undefined;
  const wrapper = body.entries.find((entry) => nameOf(entry).toLowerCase() === 'job');
  if (!wrapper) return namesJob(body.entries) ? { kind: 'object', entries: body.entries, at: body.at } : undefined;
  const { value } = wrapper;
  return nameOf(wrapper) !== 'job' || (value.kind === 'object' && namesJob(value.entries)) ? value : undefined;
}

function namesJob(entries: readonly Entry[]): boolean {
  return entries.some((entry) => /^(id|name|taskgroups)$/i.test(nameOf(entry)) && entry.value.kind !== 'object');
}

function verbatim(node: Expression): Json {
  if (node.kind === 'json-string') return node.text;
  if (node.kind === 'tuple') return node.items.map(verbatim);
  if (node.kind === 'object') return Object.fromEntries(node.entries.map((one) => [nameOf(one), verbatim(one.value)]));
  if (node.kind !== 'literal') return null;
  return isNumber(node.value) ? node.value.toNumber() : typeof node.value === 'boolean' ? node.value : null;
}

function readField(key: string, node: Expression, field: Field | undefined, budget: Budget): Json {
  if (!field || !('table' in field)) {
    const value = verbatim(node);
    const zero = field?.kind === 'argument' ? field.scalar.zero : null;
    if (zero === null || typeof value === typeof zero) return value;
    throw new HclError(node.at, `${key} must be a ${typeof zero} in the API's JSON.`);
  }
  const inner = (item: Expression): JsonObject => readApiObject(key, item, field.table, budget);
  if (field.kind === 'one') return inner(node);
  if (field.kind === 'many' && node.kind === 'tuple') return node.items.map(inner);
  if (field.kind === 'by-label' && node.kind === 'object') {
    return Object.fromEntries(node.entries.map((entry) => [nameOf(entry), inner(entry.value)]));
  }
  throw new HclError(node.at, `${key} must be ${field.kind === 'many' ? 'an array' : 'an object'}.`);
}

/** Spells known keys as the API does, and adds those that are missing. Unknown keys are the server's to judge. */
export function readApiObject(subject: string, node: Expression, table: Table, budget: Budget): JsonObject {
  if (node.kind !== 'object') throw new HclError(node.at, `Expected an object in ${subject}.`);
  const keys = Object.keys(table.fields).filter(isApiKey);
  located(node.at, undefined, () => budget.spend(keys.length * 3 + node.entries.length));
  const spellings = new Map(keys.map((key) => [key.toLowerCase(), key]));
  // The parser's own presets are for HCL only.
  const object = new Map(
    Object.entries(blank(table)).map(([key, unset]) => [key, isPreset(table.fields[key]) ? null : unset]),
  );
  for (const entry of node.entries) {
    if (entry.value.kind === 'literal' && entry.value.value === null) continue;
    const key = spellings.get(nameOf(entry).toLowerCase());
    object.set(key ?? nameOf(entry), readField(key ?? '', entry.value, key ? table.fields[key] : undefined, budget));
  }
  return Object.fromEntries(object);
}

function isPreset(field: Field | undefined): boolean {
  return field?.canonical !== undefined && field.canonical === field.unset;
}
