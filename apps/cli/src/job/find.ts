import { ALL_NAMESPACES, DEFAULT_NAMESPACE, optional, route, type Api } from '../remote/api.js';
import { candidateLines, equals, FEW, named, NoMatch, only, type Choice } from '../remote/choose.js';
import type { Job, JobStub } from '../remote/wire.js';

export interface FoundJob {
  readonly job: Job;
  /** In the job's namespace. */
  readonly api: Api;
}

const cellsOf = ({ ID, Namespace, Status }: JobStub): string[] => [ID, `in ${Namespace}`, Status];

const choiceOf = (text: string): Choice<JobStub> => ({ noun: 'job', text, cellsOf, lister: 'job status' });

async function read(anywhere: Api, { ID, Namespace }: JobStub): Promise<FoundJob> {
  const api = anywhere.in(Namespace);
  return { job: await api.get(route`job/${ID}`), api };
}

/** By its whole ID. */
export async function jobNamed(api: Api, id: string): Promise<FoundJob | undefined> {
  if (api.spansNamespaces) {
    const namesakes = await optional(api.list<JobStub>('jobs', { prefix: id, filter: equals('ID', id), ...FEW }));
    return namesakes?.length ? read(api, only(namesakes, choiceOf(id))) : undefined;
  }
  const job = await optional(api.get<Job>(route`job/${id}`));
  return job && { job, api };
}

async function candidates(api: Api, text: string): Promise<JobStub[]> {
  const matches = await api.list<JobStub>('jobs', { prefix: text, ...FEW });
  if (matches.length > 0 || api.spansNamespaces) return matches;
  const elsewhere =
    (await optional(api.list<JobStub>('jobs', { prefix: text, namespace: ALL_NAMESPACES, ...FEW }))) ?? [];
  if (elsewhere.length === 0) return [];
  const here = `No job matches ${JSON.stringify(text)} in the namespace ${api.namespace ?? DEFAULT_NAMESPACE}.`;
  throw new NoMatch(`${here} With --namespace, there is:\n${candidateLines(elsewhere, cellsOf)}`);
}

/** By its ID, or the start of it. */
export async function findJob(api: Api, text: string): Promise<FoundJob> {
  return (await jobNamed(api, named(text, 'job'))) ?? read(api, only(await candidates(api, text), choiceOf(text)));
}

/** For a change. With `web` gone, `job stop web` must not stop `web-api`. */
export async function findWholeJob(api: Api, id: string): Promise<FoundJob> {
  const found = await findJob(api, id);
  if (found.job.ID === id) return found;
  throw new Error(
    `No job is named ${JSON.stringify(id)}, and a change needs the whole name. Did you mean ${JSON.stringify(found.job.ID)}?`,
  );
}
