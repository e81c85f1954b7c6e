import { readText } from '../files/read.js';
import { pairsOf } from '../program/operands.js';
import { optional, route, type Api } from '../remote/api.js';
import { NoMatch } from '../remote/choose.js';
import { hasStatus } from '../remote/remote.js';
import type { Labels } from '../remote/wire.js';
import { printDocument } from '../terminal/bytes.js';
import { fields, pairs, section, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import { counted, when } from '../terminal/words.js';

interface Variable {
  readonly Namespace: string;
  readonly Path: string;
  readonly ModifyIndex: number;
  readonly ModifyTime: number;
  readonly Lock?: object;
  readonly Items?: Labels;
}

interface PutFlags {
  readonly force?: boolean;
  readonly merge?: boolean;
  readonly checkIndex?: number;
}

const routeOf = (path: string): string =>
  `var/${path
    .replace(/^\/+|\/+$/g, '')
    .split('/')
    .map((part) => route`${part}`)
    .join('/')}`;
const namesFile = (word: string): boolean => word === '-' || word.startsWith('@');
const fileOf = (word: string): string => word.replace(/^@/, '');

export async function listVariables(
  api: Api,
  { filter }: { readonly filter?: string },
  prefix?: string,
): Promise<void> {
  await show(await api.list<Variable>('vars', { prefix, filter }), (variables) =>
    table(
      variables,
      {
        Path: ({ Path }) => Path,
        Namespace: api.spansNamespaces && (({ Namespace }) => Namespace),
        Index: ({ ModifyIndex }) => ModifyIndex,
        Changed: ({ ModifyTime }) => when(ModifyTime),
      },
      'No variables.',
    ),
  );
}

async function readVariable(api: Api, path: string): Promise<Variable> {
  return api.get<Variable>(routeOf(path)).catch((error: unknown) => {
    throw hasStatus(error, 404)
      ? new NoMatch(`There is no variable at ${path}. \`drover var list\` lists them.`)
      : error;
  });
}

export async function showVariable(api: Api, { item }: { readonly item?: string }, path: string): Promise<void> {
  const variable = await readVariable(api, path);
  const { Path, Namespace, ModifyTime, ModifyIndex, Lock, Items = {} } = variable;
  if (item !== undefined) {
    if (Object.hasOwn(Items, item)) return printDocument(Items[item] ?? '');
    throw new Error(`${Path} has no item ${JSON.stringify(item)}. It has: ${Object.keys(Items).join(', ')}.`);
  }
  await show(variable, () => [
    ...fields({ Path, Namespace, Changed: `${when(ModifyTime)}, at index ${ModifyIndex}`, Lock: Lock && 'held' }),
    ...section('Items', pairs(Items)),
  ]);
}

/** The words are a path, a file that holds a whole variable, and pairs, in that order. Each may be left out. */
async function variableIn(words: readonly string[]): Promise<{ path: string; namespace?: string; items: Labels }> {
  const rest = [...words];
  const typedPath = rest[0] && !namesFile(rest[0]) && !rest[0].includes('=') ? rest.shift() : undefined;
  const file = rest[0] && namesFile(rest[0]) ? rest.shift() : undefined;
  const typed = Object.entries(pairsOf(rest));
  if ([file, ...typed.map(([, value]) => value)].filter((word) => word === '-').length > 1) {
    throw new Error('Standard input can be read only once.');
  }
  const spec: Partial<Variable> = file
    ? await (await import('../files/spec-files.js')).readVariableFile(fileOf(file))
    : {};
  const path = typedPath ?? spec.Path;
  if (typeof path !== 'string') throw new Error("Give the variable's path first.");
  const values = typed.map(
    async ([key, value]) =>
      [key, namesFile(value) ? await readText(fileOf(value)) : value.replace(/^\\(?=[@-])/, '')] as const,
  );
  return {
    path,
    namespace: spec.Namespace,
    items: { ...spec.Items, ...Object.fromEntries(await Promise.all(values)) },
  };
}

function explained(error: unknown, conflict: string): never {
  // The answer to a conflict is the variable itself, secrets and all.
  throw hasStatus(error, 409) && error.message.startsWith('{') ? new Error(conflict) : error;
}

export async function putVariable(
  anywhere: Api,
  { force, merge, checkIndex }: PutFlags,
  words: string[],
): Promise<void> {
  const { path, namespace, items } = await variableIn(words);
  const api = anywhere.in(anywhere.namespace ?? namespace);
  const before = merge ? await optional(api.get<Variable>(routeOf(path))) : undefined;
  const cas = force ? undefined : (checkIndex ?? before?.ModifyIndex ?? 0);
  const Items = { ...before?.Items, ...items };
  if (Object.keys(Items).length === 0) throw new Error('Give at least one KEY=VALUE.');
  const exists = `${path} exists. Add --merge to keep its other items, or --force to replace them all.`;
  const conflict =
    cas === undefined
      ? `${path} is locked.`
      : cas === 0
        ? exists
        : `${path} has changed since index ${cas}, or is locked.`;
  const variable = await api
    .put<Variable>(routeOf(path), { Items }, { cas })
    .catch((error: unknown) => explained(error, conflict));
  report(variable, `Wrote ${counted(Object.keys(Items).length, 'item')} to ${path}, at index ${variable.ModifyIndex}.`);
}

export async function purgeVariable(api: Api, { checkIndex: cas }: PutFlags, path: string): Promise<void> {
  const conflict = cas === undefined ? `${path} is locked.` : `${path} has changed since index ${cas}, or is locked.`;
  const answer = await api.delete(routeOf(path), { cas }).catch((error: unknown) => explained(error, conflict));
  report(answer, `There is no variable at ${path} now.`);
}
