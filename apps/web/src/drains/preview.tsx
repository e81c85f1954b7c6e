import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { put } from '../api/request';
import type { Move, Preview, Remaining } from '../api/types';
import { AllocationLink, JobLink, NodeLink } from '../navigation/links';
import { useNodeNames } from '../nodes/usage';
import { Badge } from '../widgets/badge';
import { byName, counted } from '../widgets/format';
import { Card, Empty, Notice } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table, type Columns } from '../widgets/table';

const MAX_NAMED_JOBS = 5;

const COPY: Columns<Remaining> = {
  Allocation: ({ AllocID }) => <AllocationLink id={AllocID} />,
  Job: (copy) => <JobLink job={copy} />,
  Group: ({ TaskGroup }) => TaskGroup,
};
const reason = ({ Reason }: Remaining): ReactNode => <span className="prose">{Reason}</span>;
const isUnsafe = ({ Outage, TargetNodeID }: Move): boolean => Outage || TargetNodeID === null;

/** A preview can hold the API for seconds, so events do not repeat it. */
export function usePreview(route: string, body: object): UseQueryResult<Preview> {
  return useQuery({ queryKey: [route, body], queryFn: () => put<Preview>(route, body), gcTime: 0 });
}

function jobsOf(moves: readonly Move[]): string {
  const jobs = [...new Set(moves.map(({ JobID }) => JobID))];
  const more = jobs.length > MAX_NAMED_JOBS ? ` and ${jobs.length - MAX_NAMED_JOBS} more` : '';
  return jobs.slice(0, MAX_NAMED_JOBS).join(', ') + more;
}

export function Verdict({ preview, action }: { preview: Preview; action?: ReactNode }): ReactNode {
  const { Safe, Moves, Stops } = preview;
  const [down, stranded] = [Moves.filter(({ Outage }) => Outage), Moves.filter(({ TargetNodeID }) => !TargetNodeID)];
  if (Safe) {
    return (
      <Notice tone="good" title="Safe: every service stays up" action={action}>
        <p>
          {counted(Moves.length, 'copy', 'copies')} would move
          {Stops.length > 0 && `, and ${counted(Stops.length, 'batch or system allocation')} would stop`}.
        </p>
      </Notice>
    );
  }
  return (
    <Notice tone="bad" title={down.length > 0 ? 'Not safe: this would cause an outage' : 'Not safe'} action={action}>
      {down.length > 0 && <p>For a time, no copy would be up of: {jobsOf(down)}.</p>}
      {stranded.length > 0 && <p>There is nowhere to go for copies of: {jobsOf(stranded)}.</p>}
      {!Moves.some(isUnsafe) && <p>It would harm a job that your token may not see.</p>}
    </Notice>
  );
}

export function PreviewReport({ from }: { from: UseQueryResult<Preview> }): ReactNode {
  const names = useNodeNames();
  const node = (id: string): ReactNode => <NodeLink id={id} name={names.get(id)} />;
  const again = (
    <button disabled={from.isFetching} onClick={() => void from.refetch()}>
      Preview again
    </button>
  );
  return (
    <Loaded from={from}>
      {(preview) => (
        <>
          <Verdict preview={preview} action={again} />
          <Card title="What would move">
            <Table
              rows={preview.Moves.toSorted((a, b) => Number(isUnsafe(b)) - Number(isUnsafe(a)))}
              keyOf={(_, at) => at}
              empty={<Empty title="Nothing would move" />}
              columns={{
                ...COPY,
                From: ({ NodeID }) => node(NodeID),
                To: ({ TargetNodeID }) => (TargetNodeID ? node(TargetNodeID) : <Badge tone="bad">nowhere</Badge>),
                How: (move) => (
                  <>
                    {move.Outage && <Badge>outage</Badge>} {reason(move)}
                  </>
                ),
              }}
            />
          </Card>
          {preview.Stops.length > 0 && (
            <Card title="What would stop">
              <Table rows={preview.Stops} keyOf={({ AllocID }) => AllocID} columns={{ ...COPY, When: reason }} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

export function RemainingCard({ remaining }: { remaining: readonly Remaining[] }): ReactNode {
  return (
    <Card title={`Still to leave: ${remaining.length}`}>
      <Table
        rows={remaining.toSorted((a, b) => byName(a.JobID, b.JobID))}
        keyOf={({ AllocID }) => AllocID}
        empty={<Empty title="Nothing that you can see is left" />}
        columns={{ ...COPY, 'What it waits for': reason }}
      />
    </Card>
  );
}
