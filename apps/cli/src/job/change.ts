import { setTimeout as sleep } from 'node:timers/promises';
import { activeFirst, isActive, isWanted, stateOf } from '../alloc/describe.js';
import { followWrite } from '../evaluation/monitor.js';
import { readInput } from '../files/read.js';
import { follow, type FollowFlags } from '../program/follow.js';
import { pairsOf, wholeNumber } from '../program/operands.js';
import { optional, route, type Api } from '../remote/api.js';
import type { AllocStub, Job, Written } from '../remote/wire.js';
import { print, report } from '../terminal/output.js';
import type { Row } from '../terminal/progress.js';
import { counted, shortId } from '../terminal/words.js';
import { findWholeJob, type FoundJob } from './find.js';

interface StopFlags extends FollowFlags {
  readonly purge?: boolean;
  readonly shutdownDelay: boolean;
}

interface DispatchFlags extends FollowFlags {
  readonly meta?: readonly string[];
  readonly idempotencyToken?: string;
}

interface RestartFlags {
  readonly group?: readonly string[];
  readonly allTasks?: boolean;
  readonly batchSize: number;
  readonly batchWait?: number;
}

async function untilExited({ job, api }: FoundJob, flags: FollowFlags): Promise<void> {
  const seen = new Set<string>();
  await follow(
    async () => {
      const allocs = await api.list<AllocStub>(route`job/${job.ID}/allocations`, { task_states: false });
      // One whose node is out of reach may never report.
      const left = allocs.filter((alloc) => isActive(alloc) && !isWanted(alloc) && alloc.ClientStatus !== 'unknown');
      for (const { ID } of left) seen.add(ID);
      const rows = allocs
        .filter(({ ID }) => seen.has(ID))
        .map((alloc): Row => ({
          key: alloc.ID,
          state: isActive(alloc) ? 'busy' : 'done',
          cells: [shortId(alloc.ID), alloc.Name, alloc.NodeName, stateOf(alloc)],
        }));
      const headline =
        left.length > 0 ? `Stopping ${job.ID}: ${counted(left.length, 'allocation')} left` : `${job.ID} has stopped`;
      return { state: null, view: { headline, rows }, ended: left.length === 0 };
    },
    flags,
    'The job goes on stopping.',
  );
}

export async function stopJobs(anywhere: Api, flags: StopFlags, ids: string[]): Promise<void> {
  // All are looked up first, so that one wrong name stops nothing.
  const jobs: FoundJob[] = [];
  for (const id of new Set(ids)) jobs.push(await findWholeJob(anywhere, id));
  const answers: unknown[] = [];
  for (const { job, api } of jobs) {
    answers.push(
      await api.delete(route`job/${job.ID}`, { purge: flags.purge, no_shutdown_delay: !flags.shutdownDelay }),
    );
    if (flags.purge || flags.detach) print(`${flags.purge ? 'Purged' : 'Stopping'} ${job.ID}.`);
  }
  report(ids.length === 1 ? answers[0] : answers);
  for (const found of flags.detach ? [] : jobs) await untilExited(found, flags);
}

export async function startJob(anywhere: Api, flags: FollowFlags, id: string): Promise<number | void> {
  const { job, api } = await findWholeJob(anywhere, id);
  if (!job.Stop) return report({}, `${id} is not stopped.`);
  const sourceOf = (version: number): Promise<unknown> => optional(api.get(route`job/${id}/submission`, { version }));
  const Submission = (await sourceOf(job.Version)) ?? (job.Version > 0 ? await sourceOf(job.Version - 1) : undefined);
  const body = { Job: { ...job, Stop: false }, Submission, EnforceIndex: true, JobModifyIndex: job.JobModifyIndex };
  return followWrite(api, await api.put<Written>('jobs', body), `Started ${id}.`, flags);
}

function onlyGroupOf({ ID, TaskGroups }: Job): string {
  if (TaskGroups[0] && TaskGroups.length === 1) return TaskGroups[0].Name;
  throw new Error(
    `Name one of the groups of ${ID} before the count: ${TaskGroups.map(({ Name }) => Name).join(', ')}.`,
  );
}

export async function scaleJob(
  anywhere: Api,
  flags: FollowFlags & { readonly message?: string },
  id: string,
  first?: string,
  second?: string,
): Promise<number> {
  if (first === undefined) throw new Error('Give the count.');
  const Count = wholeNumber(second ?? first, 'The count');
  const { job, api } = await findWholeJob(anywhere, id);
  const Group = second === undefined ? onlyGroupOf(job) : first;
  const written = await api.put<Written>(route`job/${id}/scale`, { Count, Target: { Group }, Message: flags.message });
  const before = job.TaskGroups.find(({ Name }) => Name === Group)?.Count;
  return followWrite(api, written, `Scaled ${id}.${Group} from ${before} to ${Count}.`, flags);
}

export async function revertJob(anywhere: Api, flags: FollowFlags, id: string, versionOrTag: string): Promise<number> {
  const { api } = await findWholeJob(anywhere, id);
  const { Versions } = await api.get<{ Versions: Job[] }>(route`job/${id}/versions`);
  const wanted =
    Versions.find(({ Version }) => String(Version) === versionOrTag) ??
    Versions.find(({ VersionTag }) => VersionTag?.Name === versionOrTag);
  if (!wanted)
    throw new Error(
      `${id} has no version ${JSON.stringify(versionOrTag)}. It has ${Versions.map(({ Version }) => Version).join(', ')}.`,
    );
  const written = await api.put<Written>(route`job/${id}/revert`, { JobVersion: wanted.Version });
  return followWrite(api, written, `Reverted ${id} to v${wanted.Version}, as a new version.`, flags);
}

export async function evaluateJob(
  anywhere: Api,
  flags: FollowFlags & { readonly forceReschedule?: boolean },
  id: string,
): Promise<number> {
  const { api } = await findWholeJob(anywhere, id);
  const written = await api.put<Written>(route`job/${id}/evaluate`, {
    EvalOptions: { ForceReschedule: flags.forceReschedule },
  });
  return followWrite(api, written, `Evaluated ${id}.`, flags);
}

/** The ID is not looked up, since a token may be allowed to dispatch and nothing else. */
export async function dispatchJob(api: Api, flags: DispatchFlags, id: string, path?: string): Promise<number> {
  const written = await api.put<Written & { DispatchedJobID: string }>(route`job/${id}/dispatch`, {
    Payload: path === undefined ? undefined : (await readInput(path)).toString('base64'),
    Meta: pairsOf(flags.meta),
    IdempotencyToken: flags.idempotencyToken,
  });
  return followWrite(api, written, `Dispatched ${written.DispatchedJobID}.`, flags);
}

export async function forceLaunch(api: Api, flags: FollowFlags, id: string): Promise<number> {
  return followWrite(api, await api.put<Written>(route`job/${id}/periodic/force`), `Launched ${id}.`, flags);
}

export async function restartJob(
  anywhere: Api,
  { group, allTasks, batchSize, batchWait }: RestartFlags,
  id: string,
): Promise<void> {
  const { job, api } = await findWholeJob(anywhere, id);
  const unknown = group?.find((name) => !job.TaskGroups.some(({ Name }) => Name === name));
  if (unknown !== undefined) throw new Error(`${id} has no group ${JSON.stringify(unknown)}.`);
  const allocs = activeFirst(await api.list<AllocStub>(route`job/${id}/allocations`)).filter(
    (alloc) => isWanted(alloc) && alloc.ClientStatus === 'running' && (group?.includes(alloc.TaskGroup) ?? true),
  );
  if (allocs.length === 0) throw new Error(`${id} has no running allocation to restart.`);
  for (let at = 0; at < allocs.length; at += batchSize) {
    if (at > 0 && batchWait) await sleep(batchWait);
    await Promise.all(
      allocs.slice(at, at + batchSize).map(async ({ ID, Name, NodeName }) => {
        await api.put(route`client/allocation/${ID}/restart`, { AllTasks: allTasks });
        print(`Restarted ${shortId(ID)} (${Name}) on ${NodeName}.`);
      }),
    );
  }
}
