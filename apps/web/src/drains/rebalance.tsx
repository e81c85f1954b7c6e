import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { ask, path, put } from '../api/request';
import type { Progress } from '../api/types';
import { setParams, useParam } from '../navigation/location';
import { Checkbox } from '../widgets/controls';
import { Action } from '../widgets/dialog';
import { Card, Notice } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { PROGRESS_MS } from './node-drain';
import { PreviewReport, RemainingCard, usePreview, Verdict } from './preview';

function RebalanceForm({ pool, route }: { pool: string; route: string }): ReactNode {
  const body = { IncludeStateful: useParam('stateful') !== '' };
  const preview = usePreview(`${route}/plan`, body);
  return (
    <>
      <Card title={`Rebalance pool ${pool}`}>
        <div className="form">
          <p className="muted grows">
            Moves the copies that no longer belong where they are, and as few others as restore each group's spread.
          </p>
          <Checkbox checked={body.IncludeStateful} onChange={(on) => setParams({ stateful: on ? 1 : '' })}>
            Also those with a sticky disk or a volume
          </Checkbox>
          <Action
            label="Rebalance"
            kind={preview.data?.Safe === false ? 'danger' : 'primary'}
            question={`Rebalance pool ${pool}?`}
            unless={!preview.data?.Moves.length && 'Nothing would move'}
            onAsk={() => void preview.refetch()}
            isChecking={preview.isFetching}
            act={() => put(route, body)}
          >
            {preview.data && <Verdict preview={preview.data} />}
          </Action>
        </div>
      </Card>
      <PreviewReport from={preview} />
    </>
  );
}

export function Rebalance({ pool }: { pool: string }): ReactNode {
  const route = path`node/pool/${pool}/rebalance`;
  const latest = useRead<Progress>(route, {
    on: ['Allocation'],
    everyMs: (last) => last?.Status === 'running' && PROGRESS_MS,
    missing: { Status: 'none', Remaining: [] },
  });
  const cancel = (
    <Action label="Cancel rebalance" question="Cancel the rebalance?" act={() => ask(route, { method: 'DELETE' })}>
      Copies that have not been stopped stay where they are.
    </Action>
  );
  return (
    <Loaded from={latest}>
      {({ Status, Remaining }) =>
        Status === 'running' ? (
          <>
            <Notice tone="warn" title="Rebalancing" action={cancel} />
            <RemainingCard remaining={Remaining} />
          </>
        ) : (
          <RebalanceForm pool={pool} route={route} />
        )
      }
    </Loaded>
  );
}
