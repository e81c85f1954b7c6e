import { jobKey } from '../job/model.js';
import type { State } from '../state/state.js';

const PATH = /^[a-zA-Z0-9\-_~/]{1,128}$/;
const OPEN_UNDER_NOMAD = /^nomad\/(jobs(\/.*)?|job-templates\/[^/]+)$/;
const JOBS = 'nomad/jobs/';

export const isAtOrUnder = (path: string, top: string): boolean => path === top || path.startsWith(`${top}/`);

export function problemWithVariablePath(path: string): string | undefined {
  if (!PATH.test(path)) {
    return `invalid path ${JSON.stringify(path.slice(0, 160))}: use 1 to 128 letters, digits, "-", "_", "~" or "/"`;
  }
  if (!isAtOrUnder(path, 'nomad') || OPEN_UNDER_NOMAD.test(path)) return undefined;
  return `invalid path "${path}": "nomad" is reserved, except for nomad/jobs and below, and nomad/job-templates/<name>`;
}

export interface VariableReader {
  readonly namespace: string;
  /** The parent's, for a launched job. */
  readonly jobId: string;
  readonly group: string;
  readonly task: string;
  /** ACLs are on. */
  readonly confined?: boolean;
}

/** Within its namespace, a task may read every path but those of other jobs; under ACLs, only what is meant for it. */
export function mayReadVariable(state: State, reader: VariableReader, path: string): boolean {
  if (!path.startsWith(JOBS)) return !reader.confined || `${path}/` === JOBS || isAtOrUnder(path, 'consul');
  const { namespace, jobId, group, task } = reader;
  const rest = path.slice(JOBS.length);
  if ([jobId, `${jobId}/${group}`, `${jobId}/${group}/${task}`].includes(rest)) return true;
  if (!isAtOrUnder(rest, jobId)) return false;
  // An id may have slashes, so what lies under this job's path may be another's.
  const names = rest.split('/');
  return !names.some((_, at) => {
    const other = names.slice(0, at + 1).join('/');
    return other.length > jobId.length && state.jobs.get(jobKey({ namespace, jobId: other }))?.parent === null;
  });
}
