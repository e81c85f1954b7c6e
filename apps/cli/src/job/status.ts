import { activeFirst, allocTable, isActive } from '../alloc/describe.js';
import { healthOf, isUnderWay } from '../deployment/view.js';
import { failureLines, readBlockage } from '../evaluation/placement.js';
import { optional, route, type Api } from '../remote/api.js';
import { equals } from '../remote/choose.js';
import type { AllocStub, Deployment, Job, JobStub } from '../remote/wire.js';
import { printDocument } from '../terminal/bytes.js';
import { fields, section, table } from '../terminal/layout.js';
import { isVerbose, printJson, show } from '../terminal/output.js';
import { bold, dim, green, joined, type Text } from '../terminal/text.js';
import { abridged, counted, shortId, status, timestamp, when } from '../terminal/words.js';
import { jobTable, statusOf, typeOf } from './describe.js';
import { diffLines, type Diff } from './diff.js';
import { findJob, type FoundJob } from './find.js';

const RECENTLY_ENDED = 5;

interface ListFlags {
  readonly filter?: string;
}

interface Versions {
  readonly Versions: readonly Job[];
  readonly Diffs: readonly Diff[] | null;
}

function groupTable(job: Job, { Summary }: JobStub['JobSummary']): Text[] {
  const count =
    (key: 'Queued' | 'Starting' | 'Running' | 'Failed' | 'Complete' | 'Lost' | 'Unknown') =>
    ({ Name }: { Name: string }) =>
      Summary[Name]?.[key] ?? 0;
  return table(job.TaskGroups, {
    Group: ({ Name }) => Name,
    Count: !job.Type.startsWith('sys') && (({ Count }) => Count),
    Running: count('Running'),
    Starting: count('Starting'),
    Unplaced: count('Queued'),
    Complete: count('Complete'),
    Failed: count('Failed'),
    Lost: count('Lost'),
    Unknown: Object.values(Summary).some(({ Unknown }) => Unknown > 0) && count('Unknown'),
  });
}

function deploymentOf(deployment: Deployment): Text {
  const { ID, Status, StatusDescription, JobVersion } = deployment;
  const detail = Status !== 'successful' && StatusDescription !== `Deployment is ${Status}` && StatusDescription;
  return joined([
    [`${shortId(ID)} of v${JobVersion} `, status(Status)],
    isUnderWay(deployment) && `${healthOf(deployment)} healthy`,
    detail && dim(detail),
  ]);
}

function allocLines(allocs: readonly AllocStub[]): Text[] {
  const shown = isVerbose() ? allocs.length : allocs.filter(isActive).length + RECENTLY_ENDED;
  const older = allocs.length - shown;
  return [
    ...abridged(activeFirst(allocs).slice(0, shown), allocTable),
    ...(older > 0 ? [dim(`and ${older} that ended earlier; --verbose shows all`)] : []),
  ];
}

async function describeJob({ job, api }: FoundJob): Promise<Text[]> {
  const { ID, Periodic } = job;
  const launches = !job.ParentID && Boolean(Periodic ?? job.ParameterizedJob);
  const [summary, allocs, deployment, blockage, children] = await Promise.all([
    api.get<JobStub['JobSummary']>(route`job/${ID}/summary`),
    api.list<AllocStub>(route`job/${ID}/allocations`),
    api.get<Deployment | null>(route`job/${ID}/deployment`),
    readBlockage(api, ID),
    launches ? optional(api.list<JobStub>('jobs', { prefix: `${ID}/`, filter: equals('ParentID', ID) })) : undefined,
  ]);
  return [
    ...fields({
      Job: job.Name === ID ? ID : [ID, dim('  ', job.Name)],
      Status: statusOf(job),
      Type: `${typeOf(job)}, priority ${job.Priority}`,
      Schedule: Periodic && joined([Periodic.Spec, ...(Periodic.Specs ?? [])], '; '),
      Namespace: job.Namespace,
      Pool: `${job.NodePool}, in ${job.Datacenters.join(', ').replace(/^\*$/, 'any datacenter')}`,
      Version: joined([job.Version, job.Stable && 'stable', `submitted ${when(job.SubmitTime)}`]),
      Deployment: deployment && deploymentOf(deployment),
    }),
    ...section('Groups', launches ? [] : groupTable(job, summary)),
    ...section('Not placed', failureLines(blockage)),
    ...section(
      'Launched',
      children
        ? abridged(
            children.sort((a, b) => b.SubmitTime - a.SubmitTime),
            jobTable,
          )
        : [],
    ),
    ...section('Allocations', allocLines(allocs)),
  ];
}

export async function listJobs(api: Api, { filter }: ListFlags): Promise<void> {
  await show(await api.list<JobStub>('jobs', { filter }), jobTable);
}

export async function showJob(api: Api, flags: ListFlags, text?: string): Promise<void> {
  if (text === undefined) return listJobs(api, flags);
  if (flags.filter !== undefined) throw new Error('--filter is for the list. Leave out the job.');
  const found = await findJob(api, text);
  await show(found.job, () => describeJob(found));
}

export async function listJobAllocs(anywhere: Api, { filter }: ListFlags, text: string): Promise<void> {
  const { job, api } = await findJob(anywhere, text);
  await show(await api.list<AllocStub>(route`job/${job.ID}/allocations`, { filter }), (allocs) =>
    allocs.length > 0 ? allocTable(activeFirst(allocs)) : ['No allocations.'],
  );
}

export async function inspectJob(
  anywhere: Api,
  { hcl, version, at }: { hcl?: boolean; version?: number; at?: string },
  text: string,
): Promise<void> {
  // A job that has been purged since can no longer be looked up.
  if (at !== undefined) return printJson({ Job: await anywhere.get(route`job/${text}`, { at }) });
  const { job, api } = await findJob(anywhere, text);
  if (hcl) {
    const submission = await optional(api.get<{ Source: string }>(route`job/${job.ID}/submission`, { version }));
    if (submission) return printDocument(submission.Source);
    throw new Error(`No file is kept for version ${version ?? job.Version} of ${job.ID}. Try an earlier --version.`);
  }
  const { Versions } =
    version === undefined ? { Versions: [job] } : await api.get<Versions>(route`job/${job.ID}/versions`);
  const wanted = Versions.find(({ Version }) => Version === (version ?? job.Version));
  if (!wanted)
    throw new Error(`${job.ID} has no version ${version}. \`drover job history\` lists those that are kept.`);
  printJson({ Job: wanted });
}

export async function showVersions(anywhere: Api, { diff }: { readonly diff?: boolean }, text: string): Promise<void> {
  const { job, api } = await findJob(anywhere, text);
  const notesOf = ({ Stable, Stop, VersionTag }: Job): Text =>
    joined([Stable && green('stable'), Stop && 'stopped', VersionTag && `tagged ${VersionTag.Name}`]);
  await show(await api.get<Versions>(route`job/${job.ID}/versions`, { diffs: diff }), ({ Versions, Diffs }) => {
    if (!Diffs) {
      return table(Versions, {
        Version: ({ Version }) => Version,
        Submitted: ({ SubmitTime }) => timestamp(SubmitTime),
        Size: ({ TaskGroups }) =>
          counted(
            TaskGroups.reduce((sum, { Count }) => sum + Count, 0),
            'copy',
            'copies',
          ),
        Notes: notesOf,
      });
    }
    return Versions.flatMap((version, at) => [
      ...(at > 0 ? [''] : []),
      joined([bold(`Version ${version.Version}`), timestamp(version.SubmitTime), notesOf(version)], '  '),
      ...(Diffs[at] ? diffLines(Diffs[at], `Job: "${job.ID}"`) : []),
    ]);
  });
}
