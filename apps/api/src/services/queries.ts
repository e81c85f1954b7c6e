import { chooseCopies, discoverable } from '#libs/domain';
import type { Entry, Reader } from '#libs/projections';
import { compileFilter, cutPage, filtering, type Listed, type Page } from '../access/index.js';
import { badRequest, quote, type Query } from '../http/index.js';
import type { Wire } from '../wire/values.js';

export async function presentRegistrations(reader: Reader, entries: readonly Entry<'services'>[]): Promise<Listed[]> {
  const nodes = await reader.referenced(
    'nodes',
    entries.map(({ row }) => row.nodeId),
  );
  return entries.map(({ row, index, cursor }) => ({
    cursor,
    shown: {
      ID: row.id,
      ServiceName: row.name,
      Namespace: row.namespace,
      JobID: row.jobId,
      AllocID: row.allocId,
      NodeID: row.nodeId,
      Datacenter: nodes.get(row.nodeId)?.row.datacenter ?? '',
      Address: row.address,
      Port: row.port,
      Tags: row.tags,
      Passing: row.passing,
      CreateIndex: row.createIndex,
      ModifyIndex: index,
    },
  }));
}

/** `choose` is `<count>|<key>`. They keep their order, which paging relies on. */
function chosen<Copy extends { readonly id: string }>(copies: Copy[], choose: string | undefined): Copy[] {
  if (choose === undefined) return copies;
  const [, count, key] = /^(\d+)\|(.+)$/s.exec(choose) ?? [];
  if (key === undefined) throw badRequest(`Invalid value ${quote(choose)} for "choose": expected <count>|<key>`);
  const picked = new Set(chooseCopies(copies, Number(count), key));
  return copies.filter((copy) => picked.has(copy));
}

/** The copies of one service that clients should use; with `?all`, every copy. */
export async function discover(reader: Reader, query: Query, namespace: string, name: string): Promise<Page> {
  const entries = await reader.list('services', { scope: ['name', name], namespace });
  const copies = entries.map((entry) => ({ ...entry, id: entry.row.id, passing: entry.row.passing }));
  const usable = query.flag('all') ? copies : discoverable(copies);
  const listed = await presentRegistrations(reader, chosen(usable, query.text('choose')));
  return filtering(query, () => cutPage(query, listed));
}

function sorted<Value>(map: ReadonlyMap<string, Value>): [string, Value][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Each namespace's service names, with all the tags of their copies. A filter sees single copies. */
export async function listServices(reader: Reader, query: Query, namespace: string | undefined): Promise<Wire[]> {
  let entries = await reader.list('services', { namespace, prefix: query.text('prefix') });
  const source = query.text('filter');
  if (source !== undefined) {
    const filter = compileFilter(source);
    const listed = await presentRegistrations(reader, entries);
    const matches = await filtering(query, () => listed.map(({ shown }) => filter(shown)));
    entries = entries.filter((_, at) => matches[at]);
  }
  const namespaces = new Map<string, Map<string, Set<string>>>();
  for (const { row } of entries) {
    const services = namespaces.get(row.namespace) ?? new Map<string, Set<string>>();
    const tags = services.get(row.name) ?? new Set();
    for (const tag of row.tags) tags.add(tag);
    namespaces.set(row.namespace, services.set(row.name, tags));
  }
  return sorted(namespaces).map(([Namespace, services]) => ({
    Namespace,
    Services: sorted(services).map(([ServiceName, tags]) => ({ ServiceName, Tags: [...tags] })),
  }));
}
