import { parseJson } from '../api/json';
import { path, put } from '../api/request';
import type { Job, JobName, Plan, Submission } from '../api/types';

export interface JobFile {
  readonly source: string;
  /** A variable file, for HCL. */
  readonly variables: string;
}

/** A file, the job that it holds, and what running it would do. */
export interface Planned {
  readonly file: JobFile;
  readonly job: object;
  readonly name: JobName;
  readonly plan: Plan;
}

type Parsed = { ID?: string; Name?: string; Namespace?: string | null };

/** What the API adds to a job, and ignores when it is given back. */
const STATE_FIELDS =
  'Status StatusDescription Stable VersionTag Version SubmitTime CreateIndex ModifyIndex JobModifyIndex';

export const isJson = (source: string): boolean => source.trimStart().startsWith('{');

export function fileOfSubmission({ Source, Variables, VariableFlags }: Submission): JobFile {
  const quoted = (value: string): string => JSON.stringify(value).replaceAll(/([$%])\{/g, '$1$1{');
  // A flag overrides a file, and is a list or a map if it looks like one.
  const flags = Object.entries(VariableFlags ?? {}).map(
    ([name, value]) => `${name} = ${/^[[{]/.test(value) ? value : quoted(value)}`,
  );
  return { source: Source, variables: [Variables, ...flags].filter(Boolean).join('\n') };
}

export function fileOfJob(job: Job): JobFile {
  const fields = Object.entries(job).filter(([name]) => !STATE_FIELDS.split(' ').includes(name));
  const source = JSON.stringify({ Job: Object.fromEntries(fields) }, (_, value) => value ?? undefined, 2);
  return { source, variables: '' };
}

async function parse({ source, variables }: JobFile, namespace: string): Promise<Parsed> {
  if (!isJson(source)) return put('jobs/parse', { JobHCL: source, Variables: variables }, { namespace });
  const whole = parseJson<Parsed & { Job?: Parsed }>(source);
  return whole.Job ?? whole;
}

/** `namespace` is for a file that names none. */
export async function planFile(file: JobFile, namespace: string): Promise<Planned> {
  const job = await parse(file, namespace);
  const id = job.ID || job.Name;
  if (typeof id !== 'string') throw new Error('The job has no ID.');
  const name = { JobID: id, Namespace: job.Namespace || namespace };
  const plan = await put<Plan>(path`job/${id}/plan`, { Job: job, Diff: true }, { namespace: name.Namespace });
  return { file, job, name, plan };
}

/** Refused if the job has changed since the plan, so what runs is what was shown. */
export function runPlanned({ file, job, name, plan }: Planned): Promise<unknown> {
  const submission = { Source: file.source, Format: isJson(file.source) ? 'json' : 'hcl2', Variables: file.variables };
  const body = { Job: job, Submission: submission, EnforceIndex: true, JobModifyIndex: plan.JobModifyIndex };
  return put('jobs', body, { namespace: name.Namespace });
}
