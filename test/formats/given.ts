import { readFileSync } from 'node:fs';
import { OLDEST_JOB, SPARSE_JOBS } from './old-jobs.js';

interface OldDocument {
  readonly v: number;
  readonly nomad: object;
}

// From the checkout's root, where both npm and Jest run.
const sample = (name: string): string => readFileSync(`libs/domain/src/import/testing/${name}.json`, 'utf8');
const old: Record<'job' | 'node' | 'allocation', OldDocument[]> = JSON.parse(sample('old-documents'));

/** By version. Real servers fill in what the sparse ones leave out. */
const MORE_JOBS: Readonly<Record<number, readonly object[]>> = {
  1: [OLDEST_JOB],
  3: JSON.parse(sample('nomad-1.3.14')).Jobs,
  5: [...SPARSE_JOBS, ...JSON.parse(sample('nomad-1.11.3')).Jobs],
};

/** Stored values, by `type@version`, to freeze beside those made up from a schema. Lifted, they serve later versions. */
export const GIVEN: Readonly<Record<string, readonly object[]>> = Object.fromEntries(
  Object.entries(old).flatMap(([type, documents]) =>
    documents.map((document) => {
      const more = type === 'job' ? (MORE_JOBS[document.v] ?? []) : [];
      return [`${type}@${document.v}`, [document, ...more.map((nomad) => ({ ...document, nomad }))]];
    }),
  ),
);

const job = { ...old.job[0]?.nomad, ID: 'legacy', Name: 'legacy' };

/** A body for `POST /v1/operator/import`, in the oldest shapes. */
export const OLD_CLUSTER = {
  Jobs: [job],
  Nodes: [old.node[0]?.nomad],
  Allocations: [{ ...old.allocation[0]?.nomad, JobID: job.ID, Job: job }],
};
