import type { JsonObject } from '#libs/jobspec';
import { followWrite, printWarnings } from '../evaluation/monitor.js';
import { failureLines } from '../evaluation/placement.js';
import type { FollowFlags } from '../program/follow.js';
import { route, type Api } from '../remote/api.js';
import type { ByName, PlacementFailures, Written } from '../remote/wire.js';
import { printJson, report, show } from '../terminal/output.js';
import { dim, green } from '../terminal/text.js';
import { diffLines, type Diff } from './diff.js';
import type { FileFlags, LoadedJob } from './load.js';

/** Of a group's desired updates, those that create or destroy allocations. */
const CHANGES = ['Place', 'Stop', 'Migrate', 'DestructiveUpdate', 'Canary'];

interface RunFlags extends FileFlags, FollowFlags {
  readonly output?: boolean;
  readonly checkIndex?: number;
  readonly preserveCounts?: boolean;
  readonly preserveResources?: boolean;
}

interface Plan {
  readonly Diff: Diff | null;
  readonly JobModifyIndex: number;
  readonly Warnings?: string;
  readonly FailedTGAllocs?: PlacementFailures;
  readonly Annotations?: { readonly DesiredTGUpdates: ByName<ByName<number>> | null } | null;
}

/** Only these commands wait for the parser to load. */
async function load(path: string, flags: FileFlags): Promise<LoadedJob> {
  return (await import('./load.js')).loadJob(path, flags);
}

const textOf = (job: JsonObject, key: string): string => (typeof job[key] === 'string' ? job[key] : '');

/** As in Nomad, what the job names wins over the flags. */
function homeOf(api: Api, job: JsonObject): Api {
  // "global" is what a job says when it means no region in particular.
  const region = textOf(job, 'Region') === 'global' ? '' : textOf(job, 'Region');
  return api.in(textOf(job, 'Namespace') || (api.spansNamespaces ? undefined : api.namespace), region || undefined);
}

export async function runJob(anywhere: Api, flags: RunFlags, path: string): Promise<number | void> {
  const { job, submission } = await load(path, flags);
  if (flags.output) return printJson({ Job: job }, 4);
  const api = homeOf(anywhere, job);
  const written = await api.put<Written>('jobs', {
    Job: job,
    Submission: submission,
    EnforceIndex: flags.checkIndex !== undefined,
    JobModifyIndex: flags.checkIndex,
    PreserveCounts: flags.preserveCounts,
    PreserveResources: flags.preserveResources,
  });
  const follows = written.EvalID && !flags.detach;
  return followWrite(api, written, follows ? `Submitted ${textOf(job, 'ID')}.` : 'Job registration successful', flags);
}

/** Exits with 1 if allocations would be created or destroyed. */
export async function planJob(api: Api, flags: FileFlags, path: string): Promise<number> {
  const { job } = await load(path, flags);
  const id = textOf(job, 'ID');
  if (id === '') throw new Error('The job has no ID.');
  const plan = await homeOf(api, job).put<Plan>(route`job/${id}/plan`, { Job: job, Diff: true });
  const failures = failureLines(plan.FailedTGAllocs);
  printWarnings(plan.Warnings);
  await show(plan, () => [
    ...(plan.Diff ? diffLines(plan.Diff, `Job: "${id}"`) : []),
    '',
    ...(failures.length > 0 ? failures : [green('All allocations can be placed.')]),
    '',
    `Job Modify Index: ${plan.JobModifyIndex}`,
    dim(`To submit the job only if nobody has changed it since, run it with --check-index ${plan.JobModifyIndex}.`),
  ]);
  const groups = Object.values(plan.Annotations?.DesiredTGUpdates ?? {});
  return Number(groups.some((updates) => CHANGES.some((change) => updates[change])));
}

export async function validateJob(api: Api, flags: FileFlags, path: string): Promise<void> {
  const { job } = await load(path, flags);
  const verdict = await homeOf(api, job).put<{ Error?: string; Warnings?: string }>('validate/job', { Job: job });
  printWarnings(verdict.Warnings);
  report(verdict, ...(verdict.Error ? [] : ['Job validation successful']));
  if (verdict.Error) throw new Error(`The job is not valid: ${verdict.Error.trimEnd()}`);
}
