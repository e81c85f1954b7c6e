import { jobIdPrefix, jobKey, nodeNamePrefix, rowSubject, type Subject } from '#libs/domain';
import type { HistoryReader } from '#libs/projections';
import { badRequest, quote, type Call } from '../http/index.js';

/** Finds whose history is asked for. Undefined if nothing has had that name yet. */
export type Selector = (history: HistoryReader) => Promise<Subject | undefined>;

function only(candidates: readonly string[], text: string, what: string): string | undefined {
  if (candidates.length < 2) return candidates[0];
  throw badRequest(`${quote(text)} matches several ${what}, such as ${candidates.map(quote).join(' and ')}`);
}

/** By its id, by a name that `namesakes` finds, or by the start of its id. */
function byId(table: 'nodes' | 'allocations', text: string, namesakes?: string): Selector {
  return async (history) => {
    const exact = rowSubject(table, text);
    if (await history.knows(exact)) return exact;
    const named = namesakes === undefined ? [] : await history.completions(namesakes);
    const ids = named.length > 0 ? named : (await history.completions(exact)).map((rest) => text + rest);
    const id = only(ids, text, table);
    return id === undefined ? undefined : rowSubject(table, id);
  };
}

export function allocationSelector(text: string): Selector {
  return byId('allocations', text);
}

function jobSelector(jobId: string, { listedNamespace: namespace }: Call): Selector {
  return async (history) => {
    const key = namespace
      ? jobKey({ namespace, jobId })
      : only(await history.completions(jobIdPrefix(jobId)), jobId, 'jobs');
    return key === undefined ? undefined : rowSubject('jobs', key);
  };
}

const SELECTORS: Readonly<Record<string, (text: string, call: Call) => Selector>> = {
  job: jobSelector,
  node: (text) => byId('nodes', text, nodeNamePrefix(text)),
  alloc: allocationSelector,
  pool: (name) => () => Promise.resolve(rowSubject('pools', name)),
};

export function selectorOf(call: Call): Selector {
  const given = Object.entries(SELECTORS).flatMap(([name, select]) =>
    call.query.all(name).map((text) => select(text, call)),
  );
  const [selector] = given;
  if (selector && given.length === 1) return selector;
  throw badRequest(`History needs exactly one of job, node, alloc and pool, and was given ${given.length || 'none'}`);
}
