import type { ReactNode } from 'react';
import { useListing, type Listing } from '../api/reads';
import type { Deployment } from '../api/types';
import { deploymentAddress } from '../navigation/addresses';
import { IdLink, JobLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { Choice } from '../widgets/controls';
import { Card, Empty, Page } from '../widgets/layout';
import { PagedTable } from '../widgets/table';
import { Time } from '../widgets/time';
import { DeploymentStatus, RolloutBar } from './progress';

export const ACTIVE_DEPLOYMENTS = 'Status == running or Status == paused';
const FILTERS: ReadonlyMap<string, string> = new Map([
  ['active', ACTIVE_DEPLOYMENTS],
  ['failed', 'Status == failed'],
]);

export function DeploymentTable({ from, ofOneJob }: { from: Listing<Deployment>; ofOneJob?: boolean }): ReactNode {
  return (
    <Card>
      <PagedTable
        from={from}
        keyOf={({ ID }) => ID}
        empty={<Empty title="No deployments">Each version of a service or system job rolls out as one.</Empty>}
        columns={{
          ID: ({ ID }) => <IdLink id={ID} to={deploymentAddress} />,
          Job: !ofOneJob && ((deployment) => <JobLink job={deployment} />),
          Version: ({ JobVersion }) => JobVersion,
          Status: (deployment) => <DeploymentStatus deployment={deployment} />,
          Progress: ({ TaskGroups }) => <RolloutBar groups={Object.values(TaskGroups)} />,
          Began: ({ CreateTime }) => <Time at={CreateTime} />,
          Detail: ({ StatusDescription }) => <span className="prose muted">{StatusDescription}</span>,
        }}
      />
    </Card>
  );
}

export function DeploymentsPage(): ReactNode {
  const params = { namespace: '*', filter: FILTERS.get(useParam('show')) };
  const choice = <Choice label="Show" param="show" options={{ '': 'All', active: 'Active', failed: 'Failed' }} />;
  return (
    <Page title="Deployments" actions={choice}>
      <DeploymentTable from={useListing('deployments', { params, on: ['Deployment'] })} />
    </Page>
  );
}
