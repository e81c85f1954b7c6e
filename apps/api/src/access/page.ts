import { parseFilter, type Filter } from '#libs/domain';
import type { Entry, Reader, Selection, Table } from '#libs/projections';
import { badRequest, quote, type Query } from '../http/index.js';
import { paced } from '../overload/rest.js';
import type { Wire } from '../wire/values.js';

/** The fields of Nomad's objects whose keys are users' own names. */
const MAP_FIELDS = new Set(
  `Meta Attributes Env Config Header Details Drivers TaskGroups TaskStates TaskResources Tasks Summary
   FailedTGAllocs QueuedAllocations NodesAvailable ConstraintFiltered DimensionExhausted`.split(/\s+/),
);

export function compileFilter(source: string): Filter {
  return parseFilter(source, MAP_FIELDS);
}

/** A filter can hold the event loop for seconds, so work that applies one waits while the loop is kept free. */
export function filtering<Value>(query: Query, work: () => Value): Promise<Value> {
  return query.text('filter') === undefined ? Promise.resolve(work()) : paced(work);
}

/** Part of a list, and the token of the next part. */
export class Page {
  constructor(
    readonly items: readonly Wire[],
    readonly nextToken: string | null,
  ) {}
}

export interface Listed {
  readonly cursor: string;
  readonly shown: Wire;
  /** What a filter sees, if that is more than is shown. */
  readonly whole?: () => Wire;
}

/** Gives a chunk of rows its wire shape. It may leave some out. */
export type Present<Name extends Table> = (entries: Entry<Name>[]) => Listed[] | Promise<Listed[]>;

export function each<Name extends Table>(shapeOf: (entry: Entry<Name>) => Wire | null): Present<Name> {
  return (entries) =>
    entries.flatMap((entry) => {
      const shown = shapeOf(entry);
      return shown ? [{ cursor: entry.cursor, shown }] : [];
    });
}

function cursorOf(token: string | undefined): string | undefined {
  if (token === undefined) return undefined;
  const cursor = Buffer.from(token, 'base64url').toString();
  if (tokenOf(cursor) === token && !cursor.includes('\0')) return cursor;
  throw invalidToken(token);
}

export function invalidToken(token: string): Error {
  return badRequest(
    `Invalid value ${quote(token)} for "next_token": expected the X-Nomad-NextToken of an earlier page`,
  );
}

function tokenOf(cursor: string): string {
  return Buffer.from(cursor).toString('base64url');
}

/** Fills one page, by `prefix`, `filter`, `per_page`, `next_token` and `reverse`. */
export class Pager {
  readonly selection: Selection;
  readonly size: number;
  private readonly filter: Filter | null;
  private readonly items: Wire[] = [];
  private nextToken: string | null = null;

  constructor(query: Query, maxSize = Infinity) {
    const filter = query.text('filter');
    this.filter = filter === undefined ? null : compileFilter(filter);
    this.size = Math.min(query.whole('per_page') || Infinity, maxSize);
    const from = cursorOf(query.text('next_token'));
    this.selection = { prefix: query.text('prefix'), from, reverse: query.flag('reverse') };
  }

  /** False once the page is full, and the start of the next is known. */
  add(chunk: readonly Listed[]): boolean {
    for (const { cursor, shown, whole } of chunk) {
      if (this.filter && !this.filter({ ...shown, ...whole?.() })) continue;
      if (this.items.length === this.size) {
        this.nextToken = tokenOf(cursor);
        return false;
      }
      this.items.push(shown);
    }
    return true;
  }

  get page(): Page {
    return new Page(this.items, this.nextToken);
  }
}

export async function readPage<Name extends Table>(
  reader: Reader,
  query: Query,
  { table, ...where }: { table: Name } & Pick<Selection, 'scope' | 'namespace'>,
  present: Present<Name>,
): Promise<Page> {
  const pager = new Pager(query);
  for await (const entries of reader.scan(table, { ...where, ...pager.selection }, pager.size + 1)) {
    const chunk = await present(entries);
    if (!(await filtering(query, () => pager.add(chunk)))) break;
  }
  return pager.page;
}

/** For a list that had to be read whole, in its table's order. */
export function cutPage(query: Query, list: readonly Listed[]): Page {
  const pager = new Pager(query);
  const { from, reverse } = pager.selection;
  const isBefore = (cursor: string): boolean => from !== undefined && (reverse ? cursor > from : cursor < from);
  pager.add((reverse ? list.toReversed() : list).filter(({ cursor }) => !isBefore(cursor)));
  return pager.page;
}
