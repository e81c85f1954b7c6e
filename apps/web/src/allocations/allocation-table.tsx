import type { ReactNode } from 'react';
import { useListing } from '../api/reads';
import type { Params } from '../api/request';
import type { AllocationStub } from '../api/types';
import { allocationAddress } from '../navigation/addresses';
import { AllocationLink, JobLink, Link, NodeLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { Choice } from '../widgets/controls';
import { sum } from '../widgets/format';
import { Card, Empty, Page } from '../widgets/layout';
import { PagedTable } from '../widgets/table';
import { Time } from '../widgets/time';

const FILTERS: ReadonlyMap<string, string> = new Map([
  ['active', 'ClientStatus == running or ClientStatus == pending or ClientStatus == unknown'],
  ['failed', 'ClientStatus == failed or ClientStatus == lost'],
]);

export function AllocationStatus({ alloc }: { alloc: AllocationStub }): ReactNode {
  const { ClientStatus, DesiredStatus, DeploymentStatus } = alloc;
  const isActive = ClientStatus === 'running' || ClientStatus === 'pending';
  if (isActive && DesiredStatus !== 'run') return <Badge>stopping</Badge>;
  return (
    <span className="spaced">
      <Badge>{ClientStatus}</Badge>
      {DeploymentStatus?.Healthy === false && <Badge>unhealthy</Badge>}
      {isActive && DeploymentStatus?.Canary && <Badge>canary</Badge>}
    </span>
  );
}

/** `web.server[2]` without its job. */
const slotOf = ({ Name, JobID }: AllocationStub): string =>
  Name.startsWith(`${JobID}.`) ? Name.slice(JobID.length + 1) : Name;

interface AllocationsCardProps {
  route: string;
  params?: Params;
  on: readonly string[];
  /** The column that would say the same in every row. */
  omit?: 'Job' | 'Node';
}

export function AllocationsCard({ route, params, on, omit }: AllocationsCardProps): ReactNode {
  const filter = FILTERS.get(useParam('show'));
  const allocations = useListing<AllocationStub>(route, { params: { ...params, filter }, on });
  const choice = (
    <Choice label="Show" param="show" options={{ '': 'All', active: 'Active', failed: 'Failed or lost' }} />
  );
  return (
    <Card title={omit ? 'Allocations' : 'Newest first'} aside={choice}>
      <PagedTable
        from={allocations}
        keyOf={({ ID }) => ID}
        empty={
          <Empty title={filter ? 'No allocation is in that state' : 'No allocations'}>
            {!filter && "An allocation is one copy of a job's group, placed on a node."}
          </Empty>
        }
        columns={{
          ID: ({ ID }) => <AllocationLink id={ID} />,
          Job: omit !== 'Job' && ((alloc) => <JobLink job={alloc} />),
          Copy: slotOf,
          Status: (alloc) => <AllocationStatus alloc={alloc} />,
          Node: omit !== 'Node' && (({ NodeID, NodeName }) => <NodeLink id={NodeID} name={NodeName} />),
          Version: ({ JobVersion }) => JobVersion,
          Restarts: ({ TaskStates }) => sum(Object.values(TaskStates ?? {}), ({ Restarts }) => Restarts),
          Placed: ({ CreateTime }) => <Time at={CreateTime} />,
          Output: ({ ID }) => <Link to={`${allocationAddress(ID)}/logs`}>Logs</Link>,
        }}
      />
    </Card>
  );
}

export function AllocationsPage(): ReactNode {
  return (
    <Page title="Allocations">
      <AllocationsCard route="allocations" params={{ namespace: '*' }} on={['Allocation']} />
    </Page>
  );
}
