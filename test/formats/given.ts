import { readFileSync } from 'node:fs';

interface OldDocument {
  readonly v: number;
  readonly nomad: object;
}

// From the checkout's root, where both npm and Jest run.
const old: Record<'job' | 'node' | 'allocation', OldDocument[]> = JSON.parse(
  readFileSync('libs/domain/src/import/testing/old-documents.json', 'utf8'),
);

/** Stored values, by `type@version`, to freeze beside those made up from a schema. Lifted, they serve later versions. */
export const GIVEN: Readonly<Record<string, readonly object[]>> = Object.fromEntries(
  Object.entries(old).flatMap(([type, documents]) =>
    documents.map((document) => [`${type}@${document.v}`, [document]]),
  ),
);

const job = { ...old.job[0]?.nomad, ID: 'legacy', Name: 'legacy' };

/** A body for `POST /v1/operator/import`, in the oldest shapes. */
export const OLD_CLUSTER = {
  Jobs: [job],
  Nodes: [old.node[0]?.nomad],
  Allocations: [{ ...old.allocation[0]?.nomad, JobID: job.ID, Job: job }],
};
