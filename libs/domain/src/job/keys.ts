export interface JobName {
  readonly namespace: string;
  readonly jobId: string;
}

export interface JobIdentity extends JobName {
  readonly jobCreateIndex: number;
}

/** The keys last made for one job. A look-up must flatten and hash a new string, and nearly every rule begins with one. */
interface Made {
  readonly namespace: string;
  readonly key: string;
  version: { readonly createIndex: number; readonly number: number; readonly key: string } | null;
  group: { readonly createIndex: number; readonly name: string; readonly key: string } | null;
}

const MAX_REMEMBERED_JOBS = 2048;
const madeByJobId = new Map<string, Made>();

function madeFor({ namespace, jobId }: JobName): Made {
  const known = madeByJobId.get(jobId);
  if (known?.namespace === namespace) return known;
  if (madeByJobId.size >= MAX_REMEMBERED_JOBS) madeByJobId.clear();
  const made = { namespace, key: `${namespace}/${jobId}`, version: null, group: null };
  madeByJobId.set(jobId, made);
  return made;
}

/** A namespace's name holds no slash, so no two jobs share a key. */
export function jobKey(job: JobName): string {
  return madeFor(job).key;
}

export function versionKey(job: JobIdentity, number: number): string {
  const made = madeFor(job);
  const createIndex = job.jobCreateIndex;
  if (made.version?.createIndex !== createIndex || made.version.number !== number) {
    made.version = { createIndex, number, key: `${made.key}@${createIndex}.${number}` };
  }
  return made.version.key;
}

export function groupKey(job: JobIdentity, name: string): string {
  const made = madeFor(job);
  const createIndex = job.jobCreateIndex;
  if (made.group?.createIndex !== createIndex || made.group.name !== name) {
    made.group = { createIndex, name, key: `${made.key}\0${createIndex}\0${name}` };
  }
  return made.group.key;
}
