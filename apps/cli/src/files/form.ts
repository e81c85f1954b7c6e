import {
  Budget,
  evaluateAs,
  HclError,
  parseHcl,
  readAttributes,
  readBody,
  toJson,
  asString,
  type Attribute,
  type Block,
  type Body,
  type Json,
  type JsonObject,
  type Scope,
  type Value,
} from '#libs/jobspec';
import { readSource, withExcerpt } from './source.js';

/** How a body in HCL becomes the API's JSON: each name in the file, with the key that it gets. */
export interface Form {
  readonly attributes?: Readonly<Record<string, readonly [key: string, read: (value: Value) => Json]>>;
  /** Blocks that come once and have no label. */
  readonly blocks?: Readonly<Record<string, readonly [key: string, form: Form]>>;
  /** Blocks with a label, which becomes their `Name`. They make a list. */
  readonly lists?: Readonly<Record<string, readonly [key: string, form: Form]>>;
  /** Blocks of the user's own names and strings. */
  readonly maps?: Readonly<Record<string, string>>;
}

type Entry = [string, Json];

function entriesOf(attributes: readonly Attribute[], scope: Scope, read: (value: Value) => Json): JsonObject {
  return Object.fromEntries(
    attributes.map(({ name, expression }) => [name, evaluateAs(expression, scope, name, read)]),
  );
}

function fill(body: Body, subject: string, form: Form, scope: Scope): JsonObject {
  const { attributes = {}, blocks = {}, lists = {}, maps = {} } = form;
  const labelled = (types: object, labels: number): [string, number][] =>
    Object.keys(types).map((type) => [type, labels]);
  const content = readBody(body, {
    subject,
    attributes: Object.keys(attributes),
    blocks: new Map([...labelled(blocks, 0), ...labelled(maps, 0), ...labelled(lists, 1)]),
  });
  const all = (type: string): Block[] => content.blocks.filter((block) => block.type === type);
  const single = (type: string, key: string, read: (block: Block) => Json): Entry[] => {
    const [first, second] = all(type);
    if (second) throw new HclError(second.at, `There may be only one ${type} block here.`);
    return first ? [[key, read(first)]] : [];
  };
  const inner = (block: Block, its: Form): JsonObject => fill(block.body, `a ${block.type} block`, its, scope);
  return Object.fromEntries([
    ...Object.entries(attributes).flatMap(([name, [key, read]]): Entry[] => {
      const attribute = content.attributes.get(name);
      return attribute ? [[key, evaluateAs(attribute.expression, scope, name, read)]] : [];
    }),
    ...Object.entries(blocks).flatMap(([type, [key, its]]) => single(type, key, (block) => inner(block, its))),
    ...Object.entries(maps).flatMap(([type, key]) =>
      single(type, key, (block) => entriesOf(readAttributes(block.body), scope, asString)),
    ),
    ...Object.entries(lists).map(([type, [key, its]]): Entry => [
      key,
      all(type).map((block) => ({ Name: block.labels[0] ?? '', ...inner(block, its) })),
    ]),
  ]);
}

async function read(
  path: string,
  subject: string,
  form: Form,
  fromHcl: (filled: JsonObject) => JsonObject,
): Promise<JsonObject> {
  const body = parseHcl(await readSource(path));
  const scope = { budget: new Budget() };
  if (body.syntax === 'json') return entriesOf(readAttributes(body), scope, toJson);
  // A failed command before a pipe must not pass for a spec that declares nothing.
  if (body.attributes.size + body.blocks.length === 0) throw new HclError(body.at, 'The file is empty.');
  return fromHcl(fill(body, subject, form, scope));
}

/** A file in HCL, or in the API's JSON, which is passed on as it is. */
export function readForm(
  path: string,
  subject: string,
  form: Form,
  fromHcl = (filled: JsonObject) => filled,
): Promise<JsonObject> {
  return read(path, subject, form, fromHcl).catch(withExcerpt);
}
