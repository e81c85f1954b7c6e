import { availabilityOver, groupOf, jobKey, runsOnEveryNode, versionKey } from '#libs/domain';
import type { HistoryReader } from '#libs/projections';
import { rfc3339, type Wire } from '../wire/values.js';
import { spanOf, type Episode, type GroupName } from './episode.js';

/** Of one job. A group past either is left out, since part of its count would pass for an outage. */
const MAX_ALLOCATIONS = 20_000;
const MAX_REVISIONS = 5000;

type Span = Awaited<ReturnType<typeof spanOf>>;

/** Null for a system job, which wants as many as there are nodes, and for a job that was gone by then. */
async function countAt(history: HistoryReader, name: GroupName, index: number): Promise<number | null> {
  const past = history.at(index);
  const job = await past.get('jobs', jobKey(name));
  const spec = job && (await past.get('jobVersions', versionKey(name, job.row.version)))?.row.job.spec;
  return spec && !runsOnEveryNode(spec.Type) ? (groupOf(spec, name.group)?.Count ?? null) : null;
}

async function groupShape(history: HistoryReader, name: GroupName, startMs: number, span: Span): Promise<Wire | null> {
  const lifelines = history.lifelines();
  const ofJob = await lifelines.existing(['job', jobKey(name)], span, MAX_ALLOCATIONS + 1);
  if (ofJob.length > MAX_ALLOCATIONS) return null;
  const ofGroup = ofJob.filter((alloc) => alloc.group === name.group && alloc.jobCreateIndex === name.jobCreateIndex);
  const changedIds = ofGroup.filter(({ modifyIndex }) => modifyIndex > span.after).map(({ id }) => id);
  const revisions = await lifelines.revisions(changedIds, span, MAX_REVISIONS + 1);
  if (revisions.length > MAX_REVISIONS) return null;

  const before = await history.at(span.after).referenced('allocations', changedIds);
  const unchanged = ofGroup.filter(({ modifyIndex }) => modifyIndex <= span.after);
  const allocs = [...unchanged, ...[...before.values()].map(({ row }) => row)];
  return {
    Namespace: name.namespace,
    JobID: name.jobId,
    TaskGroup: name.group,
    Count: await countAt(history, name, span.upTo),
    Samples: availabilityOver({ timeMs: startMs, allocs }, revisions).map(({ timeMs, available, unproven }) => ({
      Time: rfc3339(timeMs),
      Available: available,
      Unproven: unproven,
    })),
  };
}

export async function readAvailability(history: HistoryReader, episode: Episode): Promise<Wire> {
  const span = await spanOf(history, episode);
  const groups: (Wire | null)[] = [];
  for (const name of episode.groups) groups.push(await groupShape(history, name, episode.startMs, span));
  return {
    StartedAt: rfc3339(episode.startMs),
    EndedAt: rfc3339(episode.endMs),
    Until: rfc3339(span.untilMs),
    Groups: groups.filter((group) => group !== null),
    Truncated: episode.truncated || groups.includes(null),
  };
}
