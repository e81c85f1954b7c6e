import { allocOfJob, findAlloc } from '../alloc/find.js';
import { failureLines, readBlockage } from '../evaluation/placement.js';
import { jobNamed } from '../job/find.js';
import { optional, route, type Api } from '../remote/api.js';
import { named, NoMatch, unlessNoMatch } from '../remote/choose.js';
import { hasStatus } from '../remote/remote.js';
import { aligned, table } from '../terminal/layout.js';
import { hint, isVerbose, show, warn } from '../terminal/output.js';
import { bold, cyan, dim, type Text } from '../terminal/text.js';
import { timestamp } from '../terminal/words.js';
import { KINDS } from './kinds.js';

interface Entry {
  readonly Index: number;
  readonly Time: string;
  readonly Type: string;
  readonly Actor: string;
  readonly Summary: string;
}

interface HistoryFlags {
  readonly limit: number;
  readonly filter?: string;
}

/** A token goes by its name, if it has one. Which node reported is in the summary. */
function actorOf({ Actor }: Entry): string {
  if (isVerbose()) return Actor;
  if (Actor.startsWith('node:')) return 'agent';
  return Actor.replace(/^token:[\da-f-]{36} \((.+)\)(?=@)/s, 'token:$1').replace(
    /^(token:[\da-f]{8})[\da-f-]{28}/,
    '$1',
  );
}

/** The kind of object that has had this name. An exact name wins over the start of an allocation's ID. */
async function kindOf(api: Api, name: string): Promise<string> {
  const knows = async (kind: string): Promise<boolean> => {
    // A 400 says that several match, which the real read will say again.
    const first = await optional(api.list('history', { [kind]: name, per_page: 1 })).catch((error: unknown) => {
      if (hasStatus(error, 400)) return [error];
      throw error;
    });
    return (first?.length ?? 0) > 0;
  };
  const known = await Promise.all(KINDS.map(knows));
  const kinds = KINDS.filter((_, at) => known[at]);
  if (kinds.length > 1)
    throw new Error(`Say which: ${kinds.map((kind) => `\`drover history ${kind} ${name}\``).join(' or ')}.`);
  if (kinds[0] === undefined) {
    await api.list('history', { job: name, per_page: 1 }); // Throws if it is the token that is at fault.
    throw new NoMatch(`History knows no job, node, pool or allocation ${JSON.stringify(name)}.`);
  }
  return kinds[0];
}

export async function showHistory(
  api: Api,
  { limit, filter }: HistoryFlags,
  first: string,
  second?: string,
): Promise<void> {
  const name = named(second ?? first, 'object');
  if (second !== undefined && !KINDS.includes(first))
    throw new Error(`The kind is one of ${KINDS.join(', ')}, not ${JSON.stringify(first)}.`);
  const kind = second === undefined ? await kindOf(api, name) : first;
  const newest = await api.list<Entry>('history', { [kind]: name, filter, reverse: true, per_page: limit + 1 });
  if (newest.length === 0 && filter === undefined)
    throw new NoMatch(`History knows no ${kind} ${JSON.stringify(name)}.`);
  if (newest.length > limit) warn(dim(`These are the last ${limit} entries. --limit shows more.`));
  await show(newest.slice(0, limit).reverse(), (entries) =>
    table(
      entries,
      {
        Time: ({ Time }) => dim(timestamp(Time)),
        Index: ({ Index }) => Index,
        Type: isVerbose() && (({ Type }) => Type),
        Who: (entry) => cyan(actorOf(entry)),
        What: ({ Summary }) => Summary,
      },
      'No entry matches.',
    ),
  );
}

/** Who asked, and when, stands once under the entries of a commit. */
function chainLines(chain: readonly Entry[]): Text[] {
  return aligned(
    chain.flatMap((entry, at) => {
      const origin = dim(`${timestamp(entry.Time)}, index ${entry.Index}, by `, cyan(actorOf(entry)));
      const what = at === 0 ? ['', bold(entry.Summary)] : [dim('because'), entry.Summary];
      return chain[at + 1]?.Index === entry.Index ? [what] : [what, ['', origin]];
    }),
  );
}

export async function showWhy(api: Api, _flags: object, text: string): Promise<void> {
  const job = await jobNamed(api, named(text, 'allocation'));
  const blockage = job && (await readBlockage(job.api, text));
  if (blockage) return show({ FailedTGAllocs: blockage }, () => failureLines(blockage));
  // History also knows the allocations that have been collected.
  const id = (job ? await allocOfJob(job) : await unlessNoMatch(findAlloc(api, text)))?.ID ?? text;
  const why = await api
    .get<{ Chain: Entry[]; Truncated?: boolean }>(route`allocation/${id}/why`)
    .catch((error: unknown) => {
      throw hasStatus(error, 404) ? new NoMatch(`No allocation or job matches ${JSON.stringify(text)}.`) : error;
    });
  await show(why, ({ Chain }) => chainLines(Chain));
  if (why.Truncated) hint('The chain goes on beyond these.');
}
