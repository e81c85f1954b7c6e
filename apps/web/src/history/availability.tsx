import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import type { Params } from '../api/request';
import type { Availability } from '../api/types';
import { msOf } from '../widgets/format';
import { Card, Empty } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { CopiesChart } from './copies-chart';

const TICK_MS = 1000;
/** As long as the API goes on counting after the end. */
const AFTERMATH_MS = 30_000;

const isOver = ({ EndedAt, Until }: Availability): boolean =>
  EndedAt !== null && msOf(Until) - msOf(EndedAt) >= AFTERMATH_MS;

/** `of` names a node, a drain or a deployment. The figures come from history, so every reader of a link sees the same. */
export function AvailabilityCard({ of, what }: { of: Params; what: 'drain' | 'deployment' }): ReactNode {
  const availability = useRead<Availability>('availability', {
    params: of,
    everyMs: (last) => !(last && isOver(last)) && TICK_MS,
  });
  const legend = (
    <span className="legend">
      <span className="key good">available</span>
      <span className="key busy">answering, not yet judged</span>
      <span className="key wanted">wanted</span>
    </span>
  );
  return (
    <Card title="Available copies" aside={legend}>
      <Loaded from={availability}>
        {(period) => (
          <>
            <div className="charts">
              {period.Groups.map((group) => (
                <CopiesChart
                  key={JSON.stringify([group.Namespace, group.JobID, group.TaskGroup])}
                  group={group}
                  period={period}
                />
              ))}
            </div>
            {period.Truncated && <footer className="more">This {what} touches more than is charted here.</footer>}
            {period.Groups.length === 0 && !period.Truncated && <Empty title={`This ${what} touches no service`} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
