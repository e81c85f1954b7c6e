import { chainOf, type Dated } from '#libs/domain';
import type { HistoryReader, Place } from '#libs/projections';
import { filtering, invalidToken, Pager, type Page } from '../access/index.js';
import { badRequest, found, type Call, type Query } from '../http/index.js';
import { rfc3339, type Wire } from '../wire/values.js';
import { allocationSelector, type Selector } from './selector.js';
import { seesEntry } from './sight.js';

/** History has no end, so a list that names no `per_page` is paged too. This many entries are some 3 MB. */
const MAX_PAGE_ENTRIES = 10_000;

function entryShape({ index, timeMs, event, actor, cause, summary }: Dated): Wire {
  return { Index: index, Time: rfc3339(timeMs), Type: event, Actor: actor, Cause: cause, Summary: summary };
}

function placeOf(query: Query, cursor: string | undefined): Place | undefined {
  if (cursor === undefined) return undefined;
  const [, index, ordinal] = /^(\d{1,15})\.(\d{1,9})$/.exec(cursor) ?? [];
  if (index === undefined) throw invalidToken(query.text('next_token') ?? '');
  return { index: Number(index), ordinal: Number(ordinal) };
}

export async function listHistory(history: HistoryReader, { query, acl }: Call, select: Selector): Promise<Page> {
  const pager = new Pager(query, MAX_PAGE_ENTRIES);
  const { prefix, from, reverse = false } = pager.selection;
  if (prefix) throw badRequest('History takes no "prefix". Give the start of an id as "node" or "alloc"');
  const start = placeOf(query, from);
  const subject = await select(history);
  await history.dependOn(subject);
  for await (const entries of subject === undefined ? [] : history.entries(subject, start, reverse)) {
    const listed = entries
      .filter((entry) => seesEntry(acl, entry))
      .map((entry) => ({ cursor: `${entry.index}.${entry.ordinal}`, shown: entryShape(entry) }));
    if (!(await filtering(query, () => pager.add(listed)))) break;
  }
  return pager.page;
}

export async function readWhy(history: HistoryReader, call: Call, id: string): Promise<Wire> {
  const subject = await allocationSelector(id, call)(history);
  await history.dependOn(subject);
  const { entries, truncated } = await chainOf(history, found(subject, 'alloc'));
  return {
    Chain: entries.filter((entry) => seesEntry(call.acl, entry)).map(entryShape),
    ...(truncated && { Truncated: true }),
  };
}
