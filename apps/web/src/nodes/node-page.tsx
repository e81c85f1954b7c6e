import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path, put } from '../api/request';
import type { Node, NodeUsage } from '../api/types';
import { AllocationsCard } from '../allocations/allocation-table';
import { NodeDrain } from '../drains/node-drain';
import { present, UnlessGone } from '../history/gone';
import { Timeline } from '../history/timeline';
import { nodeAddress } from '../navigation/addresses';
import { Link, PoolLink } from '../navigation/links';
import { Badge } from '../widgets/badge';
import { Disclosure } from '../widgets/controls';
import { Action } from '../widgets/dialog';
import { cpu, memory, shortId } from '../widgets/format';
import { Card, Facts, Page, Pairs, Tabs } from '../widgets/layout';
import { Fullness } from './fullness';
import { standingOf } from './usage';

function NodeFacts({ node }: { node: Node }): ReactNode {
  return (
    <Facts
      facts={{
        Status: <Badge>{standingOf(node)}</Badge>,
        Pool: <PoolLink name={node.NodePool} />,
        Datacenter: node.Datacenter,
        Class: node.NodeClass,
        Address: node.Address,
        Size: `${cpu(node.Resources.CPU)}, ${memory(node.Resources.MemoryMB)}`,
        Drivers: Object.keys(node.Drivers).join(', '),
        Agent: node.Version,
        'Fleet member': node.MemberID && <Link to="/ui/fleet">{shortId(node.MemberID)}</Link>,
        'Last drain': node.LastDrain?.Status,
      }}
    />
  );
}

function NodeOverview({ node }: { node: Node }): ReactNode {
  const on = [`Node:${node.ID}`, `Allocation:${node.ID}`];
  const { data: usage = [] } = useRead<NodeUsage[]>('nodes/usage', { params: { prefix: node.ID }, on });
  return (
    <>
      <Card>
        <NodeFacts node={node} />
        <div className="meters">
          <Fullness nodes={usage} of="CPU" />
          <Fullness nodes={usage} of="MemoryMB" />
          <Fullness nodes={usage} of="DiskMB" />
        </div>
        <Disclosure summary="Attributes and meta">
          {() => {
            const meta = Object.entries(node.Meta).map(([key, value]) => [`meta.${key}`, value]);
            return <Pairs pairs={{ ID: node.ID, ...node.Attributes, ...Object.fromEntries(meta) }} />;
          }}
        </Disclosure>
      </Card>
      <AllocationsCard route={path`node/${node.ID}/allocations`} on={on} omit="Node" />
    </>
  );
}

function Eligibility({ node }: { node: Node }): ReactNode {
  const set = (Eligibility: string) => () => put(path`node/${node.ID}/eligibility`, { Eligibility });
  return node.SchedulingEligibility === 'eligible' ? (
    <Action label="Mark ineligible" question={`Close ${node.Name} to new work?`} act={set('ineligible')}>
      What runs there stays. Nothing new is placed on it.
    </Action>
  ) : (
    <Action label="Mark eligible" question={`Open ${node.Name} to new work?`} act={set('eligible')}>
      New allocations may be placed on it. Running copies do not move back by themselves.
    </Action>
  );
}

export function NodePage({ id, tab }: { id: string; tab: string }): ReactNode {
  const [route, address] = [path`node/${id}`, nodeAddress(id)];
  const reading = useRead<Node>(route, { on: [`Node:${id}`] });
  const node = present(reading);
  const actions = node && !node.Drain && (
    <>
      <Eligibility node={node} />
      {tab !== 'drain' && (
        <Link to={`${address}/drain?preview=1`} className="button primary">
          Drain…
        </Link>
      )}
    </>
  );
  return (
    <Page
      title={reading.data?.Name ?? shortId(id)}
      parent={['Nodes', '/ui/clients']}
      status={node && <Badge>{standingOf(node)}</Badge>}
      actions={actions}
    >
      <Tabs base={address} names={['Overview', 'Drain', 'Timeline']} current={tab} />
      {tab === 'timeline' ? (
        <Timeline<Node> route={route} subject={{ params: { node: id }, on: [`Node:${id}`, `Allocation:${id}`] }}>
          {(then) => <NodeFacts node={then} />}
        </Timeline>
      ) : (
        <UnlessGone from={reading} what="node" address={address}>
          {(now) => (tab === 'drain' ? <NodeDrain node={now} /> : <NodeOverview node={now} />)}
        </UnlessGone>
      )}
    </Page>
  );
}
