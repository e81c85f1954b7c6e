import { didYouMean, HclError, quote } from './errors.js';
import { MAX_SOURCE_BYTES } from './limits.js';
import { addAttribute, parseNative } from './parse-body.js';
import { parseJson } from './parse-json.js';
import { Scanner } from './scanner.js';
import type { Position, Source } from './source.js';
import {
  keywordOf,
  type Attribute,
  type Block,
  type Body,
  type Content,
  type Entry,
  type Expression,
} from './syntax.js';

/** What a body may hold. A name may be both an attribute and a block. */
export interface Schema {
  /** For errors: `a task block`. */
  readonly subject: string;
  readonly attributes: readonly string[];
  /** Each type of block, with the number of its labels. */
  readonly blocks: ReadonlyMap<string, number>;
}

/**
 * Parses HCL in either syntax, native or JSON. `loose` is for files that Nomad reads as HCL 1: a body's items may share
 * a line or end in a comma, names may be quoted, and `name = { ... }` is a block.
 */
export function parseHcl(source: Source, { loose = false } = {}): Body {
  const start = { source, offset: 0 };
  if (Buffer.byteLength(source.text) > MAX_SOURCE_BYTES) {
    throw new HclError(start, `The file is larger than the limit of ${MAX_SOURCE_BYTES / 2 ** 20} MiB.`);
  }
  const isJson = new Scanner(source.text, start).skip(true).match(/[{[]/y);
  return isJson ? jsonBody(parseJson(source), 'The file') : parseNative(source, loose);
}

function jsonBody(value: Expression, subject: string): Body {
  if (value.kind !== 'object') throw new HclError(value.at, `${subject} must be a JSON object.`);
  return { syntax: 'json', entries: value.entries, at: value.at };
}

/** In JSON each label is a level of objects, and any level may be an array. */
function jsonBlocks(type: string, value: Expression, at: Position, missing: number, labels: string[] = []): Block[] {
  if (value.kind === 'literal' && value.value === null) return [];
  if (value.kind === 'tuple') return value.items.flatMap((item) => jsonBlocks(type, item, item.at, missing, labels));
  if (missing === 0 || value.kind !== 'object') return [{ type, labels, body: jsonBody(value, `A ${type} block`), at }];
  return value.entries.flatMap(({ key, value: inner }) =>
    jsonBlocks(type, inner, key.at, missing - 1, [...labels, keywordOf(key) ?? '']),
  );
}

/** A body stands in one place, so it has one schema. A dynamic block reads its content again and again. */
const contentsRead = new WeakMap<readonly Entry[], Content>();

function jsonContent(entries: readonly Entry[], schema?: Schema): Content {
  const known = contentsRead.get(entries);
  if (known) return known;
  const attributes = new Map<string, Attribute>();
  const blocks: Block[][] = [];
  for (const { key, value } of entries) {
    const name = keywordOf(key) ?? '';
    if (name === '//') continue; // A comment.
    const labels = schema?.blocks.get(name);
    const isComputed = value.kind === 'json-string' && schema?.attributes.includes(name);
    if (labels === undefined || isComputed) addAttribute(attributes, { name, expression: value, at: key.at });
    else blocks.push(jsonBlocks(name, value, key.at, labels));
  }
  const content = { attributes, blocks: blocks.flat() };
  contentsRead.set(entries, content);
  return content;
}

/** For a body whose names are the user's to choose. In JSON, all that it holds are attributes. */
export function readOpenBody(body: Body): Content {
  return body.syntax === 'native' ? body : jsonContent(body.entries);
}

/** For a body of names and values, such as a variable file. */
export function readAttributes(body: Body): Attribute[] {
  const { attributes, blocks } = readOpenBody(body);
  const [block] = blocks;
  if (block) throw new HclError(block.at, `No block is allowed here. Did you mean ${quote(`${block.type} = ...`)}?`);
  return [...attributes.values()];
}

function unknown(what: string, name: string, at: Position, { subject, attributes, blocks }: Schema): HclError {
  let advice = didYouMean(name, [...attributes, ...blocks.keys()]);
  if (blocks.has(name)) advice = ` It is a block: write ${name} { ... }, without "=".`;
  else if (attributes.includes(name)) advice = ` It is an argument: write ${name} = ...`;
  return new HclError(at, `Unsupported ${what} ${quote(name)} in ${subject}.${advice}`);
}

export function checkBlock({ type, labels, at }: Omit<Block, 'body'>, schema: Schema): void {
  const wanted = schema.blocks.get(type);
  if (wanted === undefined) throw unknown('block', type, at, schema);
  if (labels.length === wanted) return;
  const count = wanted === 0 ? 'no label' : wanted === 1 ? 'one label' : `${wanted} labels`;
  throw new HclError(at, `A ${type} block takes ${count}: ${type} ${'"name" '.repeat(wanted)}{ ... }.`);
}

/** The attributes and blocks of a body. Whatever the schema does not name is an error. */
export function readBody(body: Body, schema: Schema): Content {
  const content = body.syntax === 'native' ? body : jsonContent(body.entries, schema);
  for (const { name, at } of content.attributes.values()) {
    if (!schema.attributes.includes(name)) throw unknown('argument', name, at, schema);
  }
  for (const block of content.blocks) checkBlock(block, schema);
  return content;
}

export function requireAttribute({ attributes }: Content, name: string, block: Block): Attribute {
  const attribute = attributes.get(name);
  if (!attribute) throw new HclError(block.at, `This ${block.type} block needs the argument ${quote(name)}.`);
  return attribute;
}
