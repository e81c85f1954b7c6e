import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { ask, path } from '../api/request';
import type { DrainOperation } from '../api/types';
import { AvailabilityCard } from '../history/availability';
import { HistoryCard } from '../history/entries';
import { nodeAddress } from '../navigation/addresses';
import { Link } from '../navigation/links';
import { useNodeNames } from '../nodes/usage';
import { Badge } from '../widgets/badge';
import { Parts } from '../widgets/bars';
import { Action } from '../widgets/dialog';
import { shortId } from '../widgets/format';
import { Card, Facts, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { PROGRESS_MS } from './node-drain';
import { RemainingCard } from './preview';

export function OperationBar({ operation: { Nodes } }: { operation: DrainOperation }): ReactNode {
  const count = (status: string): number => Nodes.filter(({ Status }) => Status === status).length;
  return (
    <Parts
      none="No nodes"
      parts={[
        ['drained', count('complete'), 'good'],
        ['draining', count('draining'), 'warn'],
        ['waiting', count('waiting'), 'idle'],
        ['cancelled', count('canceled'), 'idle'],
      ]}
    />
  );
}

function Operation({ operation }: { operation: DrainOperation }): ReactNode {
  const { ID, Nodes, Status } = operation;
  const names = useNodeNames();
  const inHistory = { node: Nodes[0]?.NodeID, filter: `Summary contains "Drain ${shortId(ID)}"` };
  return (
    <>
      <Card>
        <Facts
          facts={{ Nodes: operation.Selection, 'At a time': operation.MaxNodes, Reason: operation.Meta.message }}
        />
        <div className="meters">
          <OperationBar operation={operation} />
        </div>
      </Card>
      <AvailabilityCard of={{ drain: ID }} what="drain" />
      {Status === 'draining' && <RemainingCard remaining={Nodes.flatMap(({ Remaining }) => Remaining)} />}
      <div className="halves">
        <Card title="Nodes">
          <Table
            rows={Nodes}
            keyOf={({ NodeID }) => NodeID}
            columns={{
              Node: ({ NodeID }) => (
                <Link to={`${nodeAddress(NodeID)}/drain`}>{names.get(NodeID) ?? shortId(NodeID)}</Link>
              ),
              Status: (node) => <Badge>{node.Status}</Badge>,
            }}
          />
        </Card>
        <HistoryCard subject={{ params: inHistory, on: ['Node'] }} />
      </div>
    </>
  );
}

/** A drain of several nodes. */
export function OperationPage({ id }: { id: string }): ReactNode {
  const route = path`drain/${id}`;
  const reading = useRead<DrainOperation>(route, { everyMs: (last) => last?.Status === 'draining' && PROGRESS_MS });
  const status = reading.data?.Status;
  const cancel = status === 'draining' && (
    <Action label="Cancel drain" question="Cancel this drain?" act={() => ask(route, { method: 'DELETE' })}>
      Nodes that have not finished take work again, if they did before. Those that have stay ineligible.
    </Action>
  );
  return (
    <Page
      title={shortId(id)}
      parent={['Drains', '/ui/drains']}
      status={status && <Badge>{status}</Badge>}
      actions={cancel}
    >
      <Loaded from={reading}>{(operation) => <Operation operation={operation} />}</Loaded>
    </Page>
  );
}
