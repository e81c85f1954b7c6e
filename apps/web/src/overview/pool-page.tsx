import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { Pool } from '../api/types';
import { PoolDrain } from '../drains/pool-drain';
import { Rebalance } from '../drains/rebalance';
import { UnlessGone } from '../history/gone';
import { Timeline } from '../history/timeline';
import { poolAddress } from '../navigation/addresses';
import { Fullness } from '../nodes/fullness';
import { NodeTable } from '../nodes/nodes-page';
import { inPool, useNodes } from '../nodes/usage';
import { FilterBox } from '../widgets/controls';
import { Card, Facts, Page, Pairs, Tabs } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';

function PoolFacts({ pool }: { pool: Pool }): ReactNode {
  const placement = pool.SchedulerConfiguration?.SchedulerAlgorithm || 'As the region';
  return (
    <>
      <Facts facts={{ Name: pool.Name, Placement: placement, Description: pool.Description }} />
      <Pairs pairs={pool.Meta ?? {}} />
    </>
  );
}

function PoolOverview({ pool }: { pool: Pool }): ReactNode {
  const nodes = useNodes();
  const members = nodes.data?.filter((node) => inPool(node, pool.Name)) ?? [];
  return (
    <>
      <Card>
        <PoolFacts pool={pool} />
        <div className="meters">
          <Fullness nodes={members} of="CPU" />
          <Fullness nodes={members} of="MemoryMB" />
          <Fullness nodes={members} of="DiskMB" />
        </div>
      </Card>
      <Card title="Nodes" aside={<FilterBox label="Filter by node, status or job" />}>
        <Loaded from={nodes}>{() => <NodeTable nodes={members} />}</Loaded>
      </Card>
    </>
  );
}

export function PoolPage({ name, tab }: { name: string; tab: string }): ReactNode {
  const [route, address] = [path`node/pool/${name}`, poolAddress(name)];
  const reading = useRead<Pool>(route, { on: [`NodePool:${name}`] });
  const content = (pool: Pool): ReactNode => {
    if (tab === 'drain') return <PoolDrain pool={name} />;
    return tab === 'rebalance' ? <Rebalance pool={name} /> : <PoolOverview pool={pool} />;
  };
  return (
    <Page title={name} parent={['Pools', '/ui']}>
      <Tabs base={address} names={['Overview', 'Drain', 'Rebalance', 'Timeline']} current={tab} />
      {tab === 'timeline' ? (
        <Timeline<Pool> route={route} subject={{ params: { pool: name }, on: [`NodePool:${name}`, 'Node', 'Job'] }}>
          {(then) => <PoolFacts pool={then} />}
        </Timeline>
      ) : (
        <UnlessGone from={reading} what="pool" address={address}>
          {content}
        </UnlessGone>
      )}
    </Page>
  );
}
