import type { JobFlags } from './flags.js';
import { JobClient } from './job-client.js';
import { loadJob } from './load.js';
import { print, printPlacementFailures, printWarnings, type PlacementFailures } from './print.js';

const MARKS: Readonly<Record<string, string>> = { Added: '+', Deleted: '-', Edited: '+/-' };
/** Of a group's desired updates, those that create or destroy allocations. */
const CHANGES = ['Place', 'Stop', 'Migrate', 'DestructiveUpdate', 'Canary'];

interface Diff {
  readonly Type: string;
  readonly Name?: string;
  readonly Old?: string;
  readonly New?: string;
  readonly Annotations?: readonly string[] | null;
  readonly Updates?: Readonly<Record<string, number>> | null;
  readonly Fields?: readonly Diff[] | null;
  readonly Objects?: readonly Diff[] | null;
  readonly TaskGroups?: readonly Diff[] | null;
  readonly Tasks?: readonly Diff[] | null;
}

interface Plan {
  readonly Diff: Diff | null;
  readonly JobModifyIndex: number;
  readonly Warnings?: string;
  readonly FailedTGAllocs?: PlacementFailures;
  readonly Annotations?: {
    readonly DesiredTGUpdates: Readonly<Record<string, Readonly<Record<string, number>>>> | null;
  } | null;
}

function fieldTitle({ Type, Name, Old, New }: Diff): string {
  const values = Type === 'Edited' ? [Old, New] : [Type === 'Added' ? New : Old];
  return `${Name}: ${values.map((value) => JSON.stringify(value)).join(' => ')}`;
}

function printDiff(diff: Diff, title: string, indent = ''): void {
  const updates = Object.entries(diff.Updates ?? {}).map(([action, count]) => `${count} ${action}`);
  const notes = [...updates, ...(diff.Annotations ?? [])].join(', ');
  print(indent + [MARKS[diff.Type], title, notes && `(${notes})`].filter(Boolean).join(' '));
  const deeper = `${indent}  `;
  // All that a new job, group or task holds is in the file already.
  const isWhollyNew = diff.Type === 'Added' && /^(Job|Task|Task Group):/.test(title);
  const changed = (parts: Diff['Fields']): Diff[] =>
    (parts ?? []).filter(({ Type }) => Type !== 'None' && !isWhollyNew);
  for (const field of changed(diff.Fields)) printDiff(field, fieldTitle(field), deeper);
  for (const object of changed(diff.Objects)) printDiff(object, object.Name ?? '', deeper);
  for (const group of diff.TaskGroups ?? []) printDiff(group, `Task Group: "${group.Name}"`, deeper);
  for (const task of diff.Tasks ?? []) printDiff(task, `Task: "${task.Name}"`, deeper);
}

/** Returns the exit code: 1 if allocations would be created or destroyed. */
export async function planJob(path: string, flags: JobFlags): Promise<number> {
  const { job } = await loadJob(path, flags);
  if (typeof job.ID !== 'string' || job.ID === '') throw new Error('The job has no ID.');
  const plan = await new JobClient(job, flags).put<Plan>(`job/${encodeURIComponent(job.ID)}/plan`, {
    Job: job,
    Diff: true,
  });
  if (plan.Diff) printDiff(plan.Diff, `Job: "${job.ID}"`);
  print('\nScheduler dry-run:');
  if (!printPlacementFailures(plan.FailedTGAllocs)) print('    All allocations can be placed.');
  printWarnings(plan.Warnings);
  print(`\nJob Modify Index: ${plan.JobModifyIndex}`);
  print(`To submit the job only if nobody has changed it since, run it with -check-index ${plan.JobModifyIndex}.`);
  const groups = Object.values(plan.Annotations?.DesiredTGUpdates ?? {});
  return Number(groups.some((updates) => CHANGES.some((change) => updates[change])));
}
