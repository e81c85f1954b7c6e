import {
  diffJobs,
  identityOf,
  jobKey,
  versionKey,
  type Job,
  type JobIdentity,
  type JobName,
  type JobSpec,
  type JobVersion,
} from '#libs/domain';
import type { Entry, Reader, Scope } from '#libs/projections';
import { readPage, type Page } from '../access/index.js';
import { found, quote, type Query } from '../http/index.js';
import { readMeta, type Wire } from '../wire/values.js';
import { jobShape, jobStub, versionShape } from './shape.js';

function currentKey(job: Job): string {
  return versionKey(identityOf(job), job.version);
}

export async function readJob(reader: Reader, name: JobName): Promise<Entry<'jobs'>> {
  return found(await reader.get('jobs', jobKey(name)), 'job');
}

export async function readCurrentVersion(reader: Reader, job: Job): Promise<JobVersion> {
  return found(await reader.get('jobVersions', currentKey(job)), 'job').row;
}

/** The records filed under a job's name, and which of them to list: those of an earlier, purged job only on `?all`. */
export async function recordsOfJob(
  reader: Reader,
  query: Query,
  name: JobName,
): Promise<{ scope: Scope; belongs: (record: JobIdentity) => boolean }> {
  const job = query.flag('all') ? undefined : await reader.get('jobs', jobKey(name));
  return { scope: ['job', jobKey(name)], belongs: (record) => !job || record.jobCreateIndex === job.row.createIndex };
}

export async function listJobs(
  reader: Reader,
  query: Query,
  namespace: string | undefined,
  keep: (spec: JobSpec) => boolean = () => true,
): Promise<Page> {
  const withMeta = query.flag('meta');
  // A filter can see `Stable`, which changes without its job's row.
  if (query.text('filter')) await reader.dependOn('jobVersions');
  return readPage(reader, query, { table: 'jobs', namespace }, async (jobs) => {
    const versions = await reader.referenced(
      'jobVersions',
      jobs.map(({ row }) => currentKey(row)),
    );
    return jobs.flatMap((job) => {
      const current = versions.get(currentKey(job.row))?.row;
      if (!current || !keep(current.job.spec)) return [];
      return { cursor: job.cursor, shown: jobStub(job, current, { withMeta }), whole: () => jobShape(job, current) };
    });
  });
}

function baseOfDiffs(query: Query, versions: readonly JobVersion[]): JobVersion | undefined {
  const [name, number] = [query.text('diff_tag'), query.whole('diff_version')];
  if (name !== undefined)
    return found(
      versions.find(({ tag }) => tag?.name === name),
      `job version tag ${quote(name)}`,
    );
  if (number === undefined) return undefined;
  return found(
    versions.find(({ version }) => version === number),
    `job version ${number}`,
  );
}

/** Newest first. Each diff is against the version before, or against `?diff_version` or `?diff_tag`. */
export async function readHistory(reader: Reader, query: Query, name: JobName): Promise<Wire> {
  const job = await readJob(reader, name);
  const versions = (await reader.list('jobVersions', { scope: ['job', jobKey(name)] }))
    .map(({ row }) => row)
    .filter((version) => version.jobCreateIndex === job.row.createIndex)
    .sort((a, b) => b.version - a.version);
  const base = baseOfDiffs(query, versions);
  const diffs = (): unknown[] =>
    versions.flatMap((version, at) => {
      const from = base ?? versions[at + 1];
      return from ? diffJobs(from.job.spec, version.job.spec) : [];
    });
  return {
    Versions: versions.map((version) => versionShape(version, job.derived.status)),
    Diffs: query.flag('diffs') ? diffs() : null,
    ...readMeta(reader.index),
  };
}
