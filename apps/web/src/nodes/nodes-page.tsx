import type { ReactNode } from 'react';
import type { NodeUsage } from '../api/types';
import { NodeLink, PoolLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { FilterBox } from '../widgets/controls';
import { shortId } from '../widgets/format';
import { Card, Empty, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { copiesOn, Fullness } from './fullness';
import { nodesMatching, standingOf, useNodes } from './usage';

export function NoNodes({ filtered }: { filtered: boolean }): ReactNode {
  if (filtered) return <Empty title="No node matches">Try a node's name, a status, or the name of a job.</Empty>;
  return (
    <Empty title="No nodes yet">
      Run <code>drover agent --address {location.origin}</code> on a machine, or declare a fleet.
    </Empty>
  );
}

export function NodeTable({ nodes }: { nodes: readonly NodeUsage[] }): ReactNode {
  const filter = useParam('q');
  return (
    <Table
      rows={nodesMatching(nodes, filter)}
      keyOf={({ ID }) => ID}
      empty={<NoNodes filtered={nodes.length > 0} />}
      columns={{
        Node: ({ ID, Name }) => <NodeLink id={ID} name={Name} />,
        ID: ({ ID }) => <span className="id muted">{shortId(ID)}</span>,
        Status: (node) => <Badge>{standingOf(node)}</Badge>,
        Pool: ({ NodePool }) => <PoolLink name={NodePool} />,
        Datacenter: ({ Datacenter }) => Datacenter,
        Allocations: copiesOn,
        CPU: (node) => <Fullness nodes={[node]} of="CPU" bare />,
        Memory: (node) => <Fullness nodes={[node]} of="MemoryMB" bare />,
      }}
    />
  );
}

export function NodesPage(): ReactNode {
  return (
    <Page title="Nodes" actions={<FilterBox label="Filter by node, status or job" />}>
      <Card>
        <Loaded from={useNodes()}>{(nodes) => <NodeTable nodes={nodes} />}</Loaded>
      </Card>
    </Page>
  );
}
