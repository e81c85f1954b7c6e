import { readOpenBody, requireAttribute, type Schema } from '../hcl/body.js';
import { asEntries } from '../hcl/convert.js';
import { expandBody, type ExpandedContent, type ScopedBlock } from '../hcl/dynamic.js';
import { HclError, located, quote } from '../hcl/errors.js';
import { evaluateAs } from '../hcl/evaluate.js';
import type { Scope } from '../hcl/scope.js';
import { describePosition, type Position } from '../hcl/source.js';
import type { Attribute } from '../hcl/syntax.js';
import { checkDepth, toJson, type Json, type JsonObject, type Value } from '../hcl/value.js';
import { isApiKey, mapOf, type Field, type Scalar, type Table } from './table.js';

const schemas = new WeakMap<Table, Omit<Schema, 'subject'>>();

function schemaOf(table: Table): Omit<Schema, 'subject'> {
  const known = schemas.get(table);
  if (known) return known;
  const schema = { attributes: new Array<string>(), blocks: new Map<string, number>() };
  for (const field of Object.values(table.fields)) {
    if (field.kind === 'argument' || field.kind === 'map') schema.attributes.push(field.name);
    if (field.kind === 'map') schema.blocks.set(field.name, 0);
    if ('table' in field) {
      schema.blocks.set(field.name, Object.values(field.table.fields).filter(({ kind }) => kind === 'label').length);
    }
  }
  schemas.set(table, schema);
  return schema;
}

function read({ name, expression }: Attribute, scope: Scope, convert: (value: Value) => Json): Json {
  scope.budget.spendOnSize(name.length);
  return evaluateAs(expression, scope, `Invalid value for ${quote(name)}`, convert);
}

function checkSingle(name: string, [first, second]: readonly { at: Position }[]): void {
  if (!first || !second) return;
  throw new HclError(
    second.at,
    `Only one ${quote(name)} is allowed here. Another is at ${describePosition(first.at)}.`,
  );
}

/** Nomad's drivers expect a block, and a map that is written out, as a list of one object; and so each label. */
function opaqueBlock({ body, scope }: ScopedBlock): JsonObject {
  const { attributes, blocks } = expandBody(body, scope);
  const entries = new Map<string, Json>();
  for (const attribute of attributes.values()) {
    const value = read(attribute, scope, toJson);
    entries.set(attribute.name, body.syntax === 'native' && attribute.expression.kind === 'object' ? [value] : value);
  }
  const lists = new Map<string, Json[]>();
  for (const block of blocks) {
    located(block.at, undefined, () => {
      checkDepth(block.labels.length);
      scope.budget.spendOnSize(block.type.length + block.labels.join('').length);
    });
    const list = lists.get(block.type) ?? [];
    list.push(block.labels.reduceRight<JsonObject>((inner, label) => ({ [label]: [inner] }), opaqueBlock(block)));
    lists.set(block.type, list);
  }
  return Object.fromEntries([...entries, ...lists]);
}

function mapBlock({ body, scope, type }: ScopedBlock, item: Scalar): JsonObject {
  const { attributes, blocks } = readOpenBody(body);
  if (blocks[0])
    throw new HclError(blocks[0].at, `Only arguments are allowed in ${type}: write ${blocks[0].type} = ...`);
  return Object.fromEntries([...attributes].map(([name, attribute]) => [name, read(attribute, scope, item.read)]));
}

function opaqueValue(value: Value): Json {
  asEntries(value);
  return toJson(value);
}

/** Null if the file does not set the field. */
function decodeField(field: Field, block: ScopedBlock, content: ExpandedContent): Json {
  if (field.kind === 'none') return null;
  if (field.kind === 'label') return block.labels[0] ?? null;
  const attribute = content.attributes.get(field.name);
  const valueOf = (convert: Scalar['read']): Json =>
    attribute ? read(attribute, block.scope, (value) => (value === null ? null : convert(value))) : null;
  if (field.kind === 'argument') {
    if (field.required) requireAttribute(content, field.name, block);
    return valueOf(field.scalar.read);
  }

  const blocks = content.blocks.filter(({ type }) => type === field.name);
  const [first] = blocks;
  if (field.kind === 'map') {
    checkSingle(field.name, attribute ? [attribute, ...blocks] : blocks);
    if (!first) return valueOf(field.item ? mapOf(field.item).read : opaqueValue);
    if (field.item) return mapBlock(first, field.item);
    return Object.fromEntries(Object.entries(opaqueBlock(first)).filter(([, value]) => value !== null));
  }
  if (!first) return null;
  if (field.kind === 'many') return blocks.map((inner) => decodeBlock(inner, field.table));
  if (field.kind === 'by-label') {
    return Object.fromEntries(blocks.map((inner) => [inner.labels[0], decodeBlock(inner, field.table)]));
  }
  checkSingle(field.name, blocks);
  return decodeBlock(first, field.table);
}

/** The API's object for a block. */
export function decodeBlock(block: ScopedBlock, table: Table): JsonObject {
  const { type, body, scope, at } = block;
  return located(at, undefined, () => {
    const content = expandBody(body, scope, { ...schemaOf(table), subject: `the ${type} block` });
    const fields = Object.entries(table.fields);
    scope.budget.spend(fields.length * 3);
    const object: JsonObject = {};
    for (const [key, field] of fields) {
      const value = decodeField(field, block, content) ?? field.unset;
      if (value !== undefined) object[key] = value;
    }
    if (!table.finish) return object;
    table.finish(object, scope.budget);
    return Object.fromEntries(Object.entries(object).filter(([key]) => isApiKey(key)));
  });
}
