import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { Evaluation, JobName, PlacementFailure, PlacementFailures } from '../api/types';
import { counted } from '../widgets/format';
import { Notice } from '../widgets/layout';

const SIZES: ReadonlyMap<string, string> = new Map([
  ['cpu', 'CPU'],
  ['memory', 'memory'],
  ['disk', 'disk'],
]);

function reasonsOf(failure: PlacementFailure): string[] {
  const nodes = (count: number): string => counted(count, 'node');
  return [
    ...(failure.NodesEvaluated === 0 ? ['No node of its pool is ready and eligible in its datacenters.'] : []),
    ...Object.entries(failure.NodesAvailable).flatMap(([name, count]) =>
      count === 0 ? `Datacenter ${name} has no node that takes work.` : [],
    ),
    ...Object.entries(failure.ConstraintFiltered).map(([rule, count]) => `Ruled out on ${nodes(count)}: ${rule}`),
    ...Object.entries(failure.DimensionExhausted).map(([what, count]) =>
      SIZES.has(what)
        ? `Not enough ${SIZES.get(what)} is free on ${nodes(count)}.`
        : `No room on ${nodes(count)}: ${what}`,
    ),
  ];
}

export function NotPlaced({ failures }: { failures: PlacementFailures | null | undefined }): ReactNode {
  return Object.entries(failures ?? {}).map(([group, failure]) => (
    <Notice
      key={group}
      tone="warn"
      title={`${counted(failure.CoalescedFailures + 1, 'copy', 'copies')} of ${group} cannot be placed`}
    >
      <ul>
        {reasonsOf(failure).map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
      <p className="muted">Drover tries again whenever a node changes or room comes free.</p>
    </Notice>
  ));
}

/** Nothing, unless the job is waiting for room. */
export function WhyNotPlaced({ job: { JobID, Namespace } }: { job: JobName }): ReactNode {
  const { data } = useRead<Evaluation[]>(path`job/${JobID}/evaluations`, {
    params: { namespace: Namespace, filter: 'Status == blocked', reverse: true, per_page: 1 },
    on: [`Evaluation:${JobID}`],
  });
  return <NotPlaced failures={data?.[0]?.FailedTGAllocs} />;
}
