import { statSync } from 'node:fs';
import { optional, route, type Api } from '../remote/api.js';
import type { Labels } from '../remote/wire.js';
import { fields, table } from '../terminal/layout.js';
import { report, show } from '../terminal/output.js';
import { assignments } from '../terminal/words.js';

interface Namespace {
  readonly Name: string;
  readonly Description: string;
  readonly Meta: Labels | null;
  readonly NodePoolConfiguration: {
    readonly Default: string;
    readonly Allowed: readonly string[] | null;
    readonly Denied: readonly string[];
  } | null;
}

export async function listNamespaces(api: Api): Promise<void> {
  await show(await api.list<Namespace>('namespaces'), (namespaces) =>
    table(namespaces, { Name: ({ Name }) => Name, Description: ({ Description }) => Description }, 'No namespaces.'),
  );
}

export async function showNamespace(api: Api, _flags: object, name: string): Promise<void> {
  await show(
    await api.get<Namespace>(route`namespace/${name}`),
    ({ Name, Description, Meta, NodePoolConfiguration: pools }) =>
      fields({
        Namespace: Name,
        Description,
        Meta: assignments(Meta),
        'Default pool': pools?.Default,
        'Allowed pools': pools?.Allowed && (pools.Allowed.join(', ') || 'only the default'),
        'Denied pools': pools?.Denied.join(', '),
      }),
  );
}

/** A name keeps the settings that the namespace has. A file replaces them. */
export async function applyNamespace(
  api: Api,
  { description }: { readonly description?: string },
  word: string,
): Promise<void> {
  const isFile = word === '-' || /[./]/.test(word) || statSync(word, { throwIfNoEntry: false })?.isFile();
  const namespace: Partial<Namespace> = isFile
    ? await (await import('../files/spec-files.js')).readNamespaceFile(word)
    : { ...(await optional(api.get<Namespace>(route`namespace/${word}`))), Name: word };
  const answer = await api.put('namespace', {
    ...namespace,
    ...(description !== undefined && { Description: description }),
  });
  report(answer, `Applied the namespace ${namespace.Name ?? `in ${word}`}.`);
}

export async function deleteNamespace(api: Api, _flags: object, name: string): Promise<void> {
  report(await api.delete(route`namespace/${name}`), `Deleted the namespace ${name}.`);
}
