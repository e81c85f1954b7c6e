import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import type { Fleet, ManagedPool } from '../api/types';
import { poolAddress } from '../navigation/addresses';
import { Link, NodeLink } from '../navigation/links';
import { useNodeNames } from '../nodes/usage';
import { Badge } from '../widgets/badge';
import { shortId } from '../widgets/format';
import { Card, Empty, Notice, Page, Tabs } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { FleetEditor } from './fleet-editor';

/** The event stream has no topic for members. */
const POLL_MS = 2000;

/** Its members' history is filed under the node pool that they join. */
function joinedBy({ Name }: ManagedPool, spec: Fleet['Spec']): string {
  const declared = Name === 'default' ? spec : spec?.NodePools?.find((each) => each.Name === Name);
  return declared?.Joins ?? Name;
}

interface PoolCardProps {
  pool: ManagedPool;
  joins: string;
  names: ReadonlyMap<string, string>;
}

function PoolCard({ pool, joins, names }: PoolCardProps): ReactNode {
  const ready = pool.Members.filter(({ Status }) => Status === 'ready').length;
  const title = (
    <>
      {pool.Name} <Badge>{pool.Status}</Badge> <small>{pool.Reason}</small>
    </>
  );
  return (
    <Card
      title={title}
      aside={
        <>
          <span className="muted">{`${ready} ready, ${pool.Desired} wanted`}</span>
          <Link to={`${poolAddress(joins)}/timeline`} className="button">
            Timeline
          </Link>
        </>
      }
    >
      <Table
        rows={pool.Members}
        keyOf={({ ID }) => ID}
        empty={<Empty title="No members" />}
        columns={{
          Member: ({ ID }) => (
            <span className="id" title={ID}>
              {shortId(ID)}
            </span>
          ),
          Status: ({ Status }) => <Badge tone={Status === 'dead' ? 'bad' : undefined}>{Status}</Badge>,
          Node: ({ NodeID }) =>
            NodeID ? <NodeLink id={NodeID} name={names.get(NodeID)} /> : <span className="muted">not yet</span>,
          'What it waits for': ({ Reason }) => (
            <span className="prose">{Reason || <span className="muted">Nothing</span>}</span>
          ),
        }}
      />
    </Card>
  );
}

function Members({ fleet }: { fleet: Fleet }): ReactNode {
  const names = useNodeNames();
  // The pool that a spec's top level declares is there whether it is wanted or not.
  const pools = fleet.Pools.filter(
    ({ Name, Desired, Members: members }) => Name !== 'default' || Desired + members.length > 0,
  );
  return (
    <>
      {Object.entries(fleet.ProviderErrors).map(([provider, error]) => (
        <Notice key={provider} tone="bad" title={`The provider ${provider} cannot list its machines`}>
          <p className="verbatim">{error}</p>
        </Notice>
      ))}
      {pools.map((pool) => (
        <PoolCard key={pool.Name} pool={pool} joins={joinedBy(pool, fleet.Spec)} names={names} />
      ))}
      {pools.length === 0 && (
        <Card>
          <Empty title="No machines are declared">
            <Link to="/ui/fleet/spec">Write a spec</Link>, and Drover starts, replaces and releases machines to match
            it.
          </Empty>
        </Card>
      )}
      {fleet.Strays.length > 0 && (
        <Card title="Strays: machines that Drover does not know, and leaves alone">
          <Table
            rows={fleet.Strays}
            keyOf={({ Provider, ID }) => `${Provider} ${ID}`}
            columns={{ Machine: ({ ID }) => ID, Provider: ({ Provider }) => Provider, Detail: ({ Reason }) => Reason }}
          />
        </Card>
      )}
    </>
  );
}

export function FleetPage({ tab }: { tab: string }): ReactNode {
  const fleet = useRead<Fleet>('fleet', { on: ['Node'], everyMs: POLL_MS });
  const status = fleet.data?.Spec && <Badge>{fleet.data.Converged ? 'converged' : 'converging'}</Badge>;
  return (
    <Page title="Fleet" status={status}>
      <Tabs base="/ui/fleet" names={['Members', 'Spec']} current={tab} />
      <Loaded from={fleet}>
        {(now) => (tab === 'spec' ? <FleetEditor spec={now.Spec} /> : <Members fleet={now} />)}
      </Loaded>
    </Page>
  );
}
