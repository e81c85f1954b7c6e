import { findJob, jobNamed, type FoundJob } from '../job/find.js';
import { ALL_NAMESPACES, route, type Api } from '../remote/api.js';
import { candidateLines, equals, FEW, named, only, type Choice } from '../remote/choose.js';
import type { Alloc, AllocStub } from '../remote/wire.js';
import { warn } from '../terminal/output.js';
import { dim } from '../terminal/text.js';
import { shortId } from '../terminal/words.js';
import { activeFirst, isWanted, stateOf } from './describe.js';

export interface ChoiceFlags {
  readonly job?: boolean;
  readonly group?: string;
  readonly task?: string;
}

const cellsOf: Choice<AllocStub>['cellsOf'] = (alloc) => [alloc.ID, alloc.Name, alloc.NodeName, stateOf(alloc)];

export const titleOf = ({ ID, Name, NodeName }: AllocStub): string => `${shortId(ID)} (${Name}) on ${NodeName}`;

/** Of the allocations that have had a name, the ones that run, or else the last. */
async function namesakes(api: Api, name: string): Promise<AllocStub[]> {
  const all = activeFirst(await api.list<AllocStub>('allocations', { filter: equals('Name', name) }));
  return all.some(isWanted) ? all.filter(isWanted) : all.slice(0, 1);
}

/** By the start of its ID, in any namespace, or by a name such as `web.web[0]`. */
export async function findAlloc(api: Api, text: string): Promise<AllocStub> {
  const query = { prefix: named(text, 'allocation'), namespace: ALL_NAMESPACES, ...FEW };
  const matches = text.endsWith(']') ? await namesakes(api, text) : await api.list<AllocStub>('allocations', query);
  return only(matches, { noun: 'allocation', text, cellsOf, lister: 'alloc list' });
}

/** For a change, which is never made to an allocation that was chosen for the user. */
export async function findOneAlloc(api: Api, text: string): Promise<AllocStub> {
  const found = await jobNamed(api, named(text, 'allocation'));
  if (!found) return findAlloc(api, text);
  const allocs = activeFirst((await found.api.list<AllocStub>(route`job/${text}/allocations`)).filter(isWanted));
  if (allocs.length === 0) throw new Error(`${JSON.stringify(text)} is a job, and has no allocation that runs.`);
  throw new Error(`${JSON.stringify(text)} is a job. Name one of its allocations:\n${candidateLines(allocs, cellsOf)}`);
}

export async function allocOfJob({ job, api }: FoundJob, { group, task }: ChoiceFlags = {}): Promise<AllocStub> {
  const groups = job.TaskGroups.filter(
    ({ Name, Tasks }) => Name === (group ?? Name) && Tasks.some((each) => each.Name === (task ?? each.Name)),
  );
  const fits = ({ TaskGroup }: AllocStub): boolean =>
    (group ?? task) === undefined || groups.some(({ Name }) => Name === TaskGroup);
  const allocs = activeFirst(await api.list<AllocStub>(route`job/${job.ID}/allocations`)).filter(fits);
  const alloc = allocs.find((each) => isWanted(each) && each.ClientStatus === 'running') ?? allocs[0];
  const which = `${group ? ` of the group ${group}` : ''}${task ? ` with a task ${task}` : ''}`;
  if (!alloc) throw new Error(`The job ${job.ID} has no allocation${which}.`);
  if (allocs.length > 1 && process.stderr.isTTY) warn(dim(`Using ${titleOf(alloc)}.`));
  return alloc;
}

/** For a look inside. A job's name stands for one of its allocations, a running one if there is any. */
export async function findAnyAlloc(api: Api, text: string, flags: ChoiceFlags = {}): Promise<Alloc> {
  const job = flags.job ? await findJob(api, text) : await jobNamed(api, named(text, 'allocation'));
  if (!job && flags.group !== undefined) throw new Error('--group needs the name of a job.');
  const { ID } = job ? await allocOfJob(job, flags) : await findAlloc(api, text);
  return api.get(route`allocation/${ID}`);
}

/** The one that was named, or else the only main task. */
export function taskOf(alloc: Alloc, name: string | undefined): string {
  const tasks = alloc.Job.TaskGroups.find(({ Name }) => Name === alloc.TaskGroup)?.Tasks ?? [];
  const [task, other] = tasks.filter(({ Name, Lifecycle }) => (name === undefined ? !Lifecycle : Name === name));
  if (task && !other) return task.Name;
  const problem = name === undefined ? 'has several tasks' : `has no task ${JSON.stringify(name)}`;
  throw new Error(`${alloc.Name} ${problem}. Give --task one of: ${tasks.map(({ Name }) => Name).join(', ')}.`);
}
