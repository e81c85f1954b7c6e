import type { ReactNode } from 'react';
import { useListing } from '../api/reads';
import type { DrainOperation, NodeUsage } from '../api/types';
import { drainAddress, nodeAddress } from '../navigation/addresses';
import { IdLink, Link, PoolLink } from '../navigation/links';
import { copiesOn } from '../nodes/fullness';
import { standingOf, useNodes } from '../nodes/usage';
import { Badge } from '../widgets/badge';
import { msOf } from '../widgets/format';
import { Card, Empty, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { PagedTable, Table } from '../widgets/table';
import { Time } from '../widgets/time';
import { OperationBar } from './operation-page';

function NodeDrains({ nodes }: { nodes: readonly NodeUsage[] }): ReactNode {
  const drained = nodes
    .flatMap((node) => (node.LastDrain ? { node, ...node.LastDrain } : []))
    .sort((a, b) => Number(b.node.Drain) - Number(a.node.Drain) || msOf(b.StartedAt) - msOf(a.StartedAt));
  return (
    <Table
      rows={drained}
      keyOf={({ node }) => node.ID}
      empty={
        <Empty title="No node has been drained">
          Open <Link to="/ui/clients">a node</Link> to preview its drain. A preview changes nothing.
        </Empty>
      }
      columns={{
        Node: ({ node }) => <Link to={`${nodeAddress(node.ID)}/drain`}>{node.Name}</Link>,
        Drain: ({ Status }) => <Badge>{Status}</Badge>,
        Began: ({ StartedAt }) => <Time at={StartedAt} />,
        Pool: ({ node }) => <PoolLink name={node.NodePool} />,
        'Node now': ({ node }) => standingOf(node),
        Allocations: ({ node }) => copiesOn(node),
      }}
    />
  );
}

export function DrainsPage(): ReactNode {
  const operations = useListing<DrainOperation>('drains', { on: ['Node'] });
  return (
    <Page title="Drains">
      <Card title="Each node's latest drain">
        <Loaded from={useNodes()}>{(nodes) => <NodeDrains nodes={nodes} />}</Loaded>
      </Card>
      <Card title="Drains of several nodes">
        <PagedTable
          from={operations}
          keyOf={({ ID }) => ID}
          empty={
            <Empty title="None">
              Open a pool from <Link to="/ui">the overview</Link> to drain its nodes a few at a time.
            </Empty>
          }
          columns={{
            Drain: ({ ID }) => <IdLink id={ID} to={drainAddress} />,
            Status: ({ Status }) => <Badge>{Status}</Badge>,
            Nodes: ({ Selection }) => Selection,
            Reason: ({ Meta }) => Meta.message,
            Progress: (operation) => <OperationBar operation={operation} />,
          }}
        />
      </Card>
    </Page>
  );
}
