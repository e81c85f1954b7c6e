import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { statusOf } from '../api/request';
import type { JobStub, NodeUsage, Pool } from '../api/types';
import { useJobs } from '../jobs/job-facts';
import { Link, PoolLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { copiesOn, Fullness } from '../nodes/fullness';
import { NoNodes } from '../nodes/nodes-page';
import { nodesMatching, standingOf, useNodes } from '../nodes/usage';
import { FilterBox } from '../widgets/controls';
import { byName, counted, number, sum } from '../widgets/format';
import { Card, Empty, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Attention } from './attention';
import { NodeMap } from './node-map';

function Totals({ nodes, jobs }: { nodes: readonly NodeUsage[]; jobs: readonly JobStub[] | undefined }): ReactNode {
  const ready = nodes.filter((node) => standingOf(node) === 'ready');
  const running = jobs?.filter(({ Status }) => Status === 'running');
  return (
    <div className="totals">
      <Link to="/ui/clients">
        <span>Nodes taking work</span>
        <b>
          {number(ready.length)} <small>of {number(nodes.length)}</small>
        </b>
      </Link>
      <Link to="/ui/jobs">
        <span>Jobs running</span>
        <b>
          {running ? number(running.length) : '–'} {jobs && <small>of {number(jobs.length)}</small>}
        </b>
      </Link>
      <Link to="/ui/allocations">
        <span>Allocations</span>
        <b>{number(sum(nodes, copiesOn))}</b>
      </Link>
      <div>
        <span>Allocated</span>
        <Fullness nodes={nodes} of="CPU" />
        <Fullness nodes={nodes} of="MemoryMB" />
      </div>
    </div>
  );
}

function Pools({ nodes }: { nodes: readonly NodeUsage[] }): ReactNode {
  const filter = useParam('q');
  const { data: declared = [] } = useRead<Pool[]>('node/pools', { on: ['NodePool'] });
  const members = Map.groupBy(nodesMatching(nodes, filter), ({ NodePool }) => NodePool);
  const unused = declared.filter(({ Name }) => !filter && !members.has(Name) && Name !== 'all' && Name !== 'default');
  return (
    <>
      {members.size === 0 && (
        <Card>
          <NoNodes filtered={nodes.length > 0} />
        </Card>
      )}
      {[...members]
        .sort(([a, inA], [b, inB]) => inB.length - inA.length || byName(a, b))
        .map(([name, inPool]) => (
          <Card
            key={name}
            title={
              <>
                <span className="muted">Pool</span> <PoolLink name={name} />{' '}
                <small>{counted(inPool.length, 'node')}</small>
              </>
            }
            aside={
              <>
                <Fullness nodes={inPool} of="CPU" />
                <Fullness nodes={inPool} of="MemoryMB" />
              </>
            }
          >
            <NodeMap nodes={inPool} />
          </Card>
        ))}
      {unused.length > 0 && (
        <p className="spaced muted">
          Pools without nodes:
          {unused.map(({ Name }) => (
            <PoolLink key={Name} name={Name} />
          ))}
        </p>
      )}
    </>
  );
}

export function OverviewPage(): ReactNode {
  const [nodes, { data: jobs }] = [useNodes(), useJobs()];
  if (statusOf(nodes.error) === 403) {
    return (
      <Page title="Overview">
        <Attention nodes={[]} jobs={jobs ?? []} />
        <Card>
          <Empty title="Your token may not read nodes">
            Go to <Link to="/ui/jobs">your jobs</Link>, or <Link to="/ui/settings/tokens">use another token</Link>.
          </Empty>
        </Card>
      </Page>
    );
  }
  return (
    <Page title="Overview" actions={<FilterBox label="Filter by node, status or job" />}>
      <Loaded from={nodes}>
        {(all) => (
          <>
            <Totals nodes={all} jobs={jobs} />
            <Attention nodes={all} jobs={jobs ?? []} />
            <Pools nodes={all} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
