import {
  defaultPoolOf,
  formatErrors,
  JOB_VERSION,
  oversubscribesIn,
  parseJob,
  type CommandOf,
  type JobName,
  type JobSpec,
} from '#libs/domain';
import type { Writes } from '../access/index.js';
import { badRequest, unsupported, type Asked } from '../http/index.js';
import { checkSame } from '../wire/fields.js';
import { registerBody, scaleBody } from './bodies.js';

interface Addressed {
  readonly Namespace: string;
}

type WithJob = Addressed & { readonly Job?: unknown };
type Region = Pick<Writes, 'region' | 'state'>;

/** The request has been brought to its region already, and what it said of that wins over what the job says. */
function withoutRegion(job: unknown): unknown {
  if (typeof job !== 'object' || job === null || Array.isArray(job)) return job;
  const isRegion = ([key, value]: [string, unknown]): boolean =>
    key.toLowerCase() === 'region' && typeof value === 'string';
  return Object.fromEntries(Object.entries(job).filter((entry) => !isRegion(entry)));
}

/** The query's namespace wins over the body's. Empty if neither names one. */
function namespaceOf(asked: Asked, body: Addressed): string {
  return asked.query.text('namespace') ? asked.namespace : body.Namespace;
}

export function jobNameOf(asked: Asked, body: Addressed & { JobID: string }, jobId: string): JobName {
  checkSame('The job ID', body.JobID, jobId);
  return { namespace: namespaceOf(asked, body) || asked.namespace, jobId };
}

export function parsedJob({ region, state }: Region, asked: Asked, body: WithJob): ReturnType<typeof parseJob> {
  return parseJob(withoutRegion(body.Job), {
    region,
    namespace: namespaceOf(asked, body),
    defaultPoolOf: (namespace) => defaultPoolOf(state, namespace),
    oversubscribesIn: (pool) => oversubscribesIn(state, pool),
  });
}

export function validJob(
  region: Region,
  asked: Asked,
  body: WithJob,
  jobId?: string,
): { spec: JobSpec; warnings: string[] } {
  const parsed = parsedJob(region, asked, body);
  if (!parsed.ok) throw badRequest(formatErrors(parsed.errors));
  if (jobId !== undefined) checkSame('The job ID', parsed.spec.ID, jobId);
  return parsed;
}

export function registration(
  region: Region,
  asked: Asked,
  jobId?: string,
): { command: CommandOf<'RegisterJob'>; warnings: string[] } {
  const body = asked.body(registerBody);
  const { spec, warnings } = validJob(region, asked, body, jobId);
  const { Submission: file } = body;
  const command: CommandOf<'RegisterJob'> = {
    type: 'RegisterJob',
    job: { v: JOB_VERSION, spec },
    submission: file?.Source
      ? { source: file.Source, format: file.Format, variableFlags: file.VariableFlags, variables: file.Variables }
      : null,
    enforceIndex: body.EnforceIndex ? body.JobModifyIndex : null,
    preserveCounts: body.PreserveCounts,
    preserveResources: body.PreserveResources,
  };
  return { command, warnings };
}

export function stopCommand({ query, namespace }: Asked, jobId: string): CommandOf<'StopJob'> {
  if (query.flag('global')) throw unsupported('stopping a job in every region (global)');
  if (query.whole('eval_priority'))
    throw unsupported("a priority for an evaluation other than its job's (eval_priority)");
  const options = { purge: query.flag('purge'), skipShutdownDelay: query.flag('no_shutdown_delay') };
  return { type: 'StopJob', namespace, jobId, ...options };
}

export function scaleCommand(asked: Asked, jobId: string): CommandOf<'ScaleJob'> {
  const body = asked.body(scaleBody);
  const { Job: JobID, Namespace, Group: group } = body.Target;
  return {
    type: 'ScaleJob',
    ...jobNameOf(asked, { Namespace: body.Namespace || Namespace, JobID }, jobId),
    group,
    count: body.Count ?? null,
    message: body.Message,
    error: body.Error,
    meta: body.Meta,
    enforceIndex: body.JobModifyIndex || null,
  };
}
