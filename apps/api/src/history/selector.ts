import { jobIdPrefix, jobKey, nodeNamePrefix, rowSubject, type Authorizer, type Subject } from '#libs/domain';
import type { HistoryReader } from '#libs/projections';
import { badRequest, denied, quote, type Call } from '../http/index.js';
import { seesEntry } from './sight.js';

/** Finds whose history is asked for. Undefined if nothing has had that name yet. */
export type Selector = (history: HistoryReader) => Promise<Subject | undefined>;

type Table = 'nodes' | 'allocations';

function only(candidates: readonly string[], text: string, what: string): string | undefined {
  if (candidates.length < 2) return candidates[0];
  throw badRequest(`${quote(text)} matches several ${what}, such as ${candidates.map(quote).join(' and ')}`);
}

/** By its id, by a name that `namesakes` finds, or by the start of its id. */
async function idsMatching(history: HistoryReader, table: Table, text: string, namesakes?: string): Promise<string[]> {
  const exact = rowSubject(table, text);
  if (await history.knows(exact)) return [text];
  const named = namesakes === undefined ? [] : await history.completions(namesakes);
  return named.length > 0 ? named : (await history.completions(exact)).map((rest) => text + rest);
}

function subjectOf(table: Table, ids: readonly string[], text: string): Subject | undefined {
  const id = only(ids, text, table);
  return id === undefined ? undefined : rowSubject(table, id);
}

/** Its first entry tells its job, also when the allocation itself is long gone. */
async function seesAllocation(acl: Authorizer, history: HistoryReader, id: string): Promise<boolean> {
  return (
    acl.isManagement || (await history.first(rowSubject('allocations', id))).some((entry) => seesEntry(acl, entry))
  );
}

export function allocationSelector(text: string, call: Call): Selector {
  return async (history) => {
    const ids = await idsMatching(history, 'allocations', text);
    // Several are named in the refusal, so each must be the caller's to see.
    for (const id of ids) if (!(await seesAllocation(call.acl, history, id))) throw denied();
    return subjectOf('allocations', ids, text);
  };
}

function nodeSelector(text: string, { acl }: Call): Selector {
  if (!acl.area('node', 'read')) throw denied();
  return async (history) => subjectOf('nodes', await idsMatching(history, 'nodes', text, nodeNamePrefix(text)), text);
}

function poolSelector(name: string, { acl }: Call): Selector {
  if (!acl.pool(name, 'read')) throw denied();
  return () => Promise.resolve(rowSubject('pools', name));
}

async function namesakeKeys(acl: Authorizer, history: HistoryReader, jobId: string): Promise<string[]> {
  if (acl.isManagement) return history.completions(jobIdPrefix(jobId));
  const namespaces = await history.present().list('namespaces');
  const keys: string[] = [];
  for (const key of namespaces.map(({ row }) => jobKey({ namespace: row.name, jobId })).filter(acl.seesJob)) {
    if (await history.knows(rowSubject('jobs', key))) keys.push(key);
  }
  return keys;
}

function jobSelector(jobId: string, { listedNamespace: namespace, acl }: Call): Selector {
  if (!(namespace ? acl.namespace(namespace, 'read-job') : acl.someNamespace('read-job'))) throw denied();
  return async (history) => {
    const key = namespace ? jobKey({ namespace, jobId }) : only(await namesakeKeys(acl, history, jobId), jobId, 'jobs');
    return key === undefined ? undefined : rowSubject('jobs', key);
  };
}

const SELECTORS: Readonly<Record<string, (text: string, call: Call) => Selector>> = {
  job: jobSelector,
  node: nodeSelector,
  alloc: allocationSelector,
  pool: poolSelector,
};

export function selectorOf(call: Call): Selector {
  const given = Object.entries(SELECTORS).flatMap(([name, select]) =>
    call.query.all(name).map((text) => select(text, call)),
  );
  const [selector] = given;
  if (selector && given.length === 1) return selector;
  throw badRequest(`History needs exactly one of job, node, alloc and pool, and was given ${given.length || 'none'}`);
}
