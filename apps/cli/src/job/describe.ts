import { DEFAULT_NAMESPACE } from '../remote/api.js';
import type { GroupSummary, Job, JobStub } from '../remote/wire.js';
import { table } from '../terminal/layout.js';
import { joined, red, yellow, type Text } from '../terminal/text.js';
import { status, when } from '../terminal/words.js';

export function typeOf({ Type, Periodic, ParameterizedJob }: Job | JobStub): string {
  return [Type, Periodic && 'periodic', ParameterizedJob && 'parameterized'].filter(Boolean).join('/');
}

export const statusOf = ({ Stop, Status }: Job | JobStub): Text => status(Stop ? 'stopped' : Status);

function countsOf({ Type, Status, Stop, JobSummary }: JobStub): Text {
  const sum = (key: keyof GroupSummary): number =>
    Object.values(JobSummary.Summary).reduce((total, group) => total + group[key], 0);
  const part = (key: keyof GroupSummary, word = key.toLowerCase()): string =>
    sum(key) > 0 ? `${sum(key)} ${word}` : '';
  // A service's ended copies are history. A batch job's are its result.
  const isResult = !Stop && (Type.endsWith('batch') || Status === 'dead');
  return joined([
    part('Running'),
    yellow(part('Starting')),
    red(part('Queued', 'unplaced')),
    yellow(part('Unknown')),
    isResult && part('Complete'),
    isResult && red(part('Failed')),
  ]);
}

export function jobTable(jobs: readonly JobStub[]): Text[] {
  return table(
    jobs,
    {
      ID: ({ ID }) => ID,
      Namespace: jobs.some(({ Namespace }) => Namespace !== DEFAULT_NAMESPACE) && (({ Namespace }) => Namespace),
      Type: typeOf,
      Pool: ({ NodePool }) => NodePool,
      Status: statusOf,
      Submitted: ({ SubmitTime }) => when(SubmitTime),
      Allocations: countsOf,
    },
    'No jobs.',
  );
}
