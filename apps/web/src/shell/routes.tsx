import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { AllocationPage } from '../allocations/allocation-page';
import { AllocationsPage } from '../allocations/allocation-table';
import { DeploymentPage } from '../deployments/deployment-page';
import { DeploymentsPage } from '../deployments/deployment-table';
import { DrainsPage } from '../drains/drains-page';
import { OperationPage } from '../drains/operation-page';
import { EvaluationsPage } from '../evaluations/evaluations';
import { FleetPage } from '../fleet/fleet-page';
import { RunJobPage } from '../jobs/editor';
import { JobPage } from '../jobs/job-page';
import { JobsPage } from '../jobs/jobs-page';
import { Link } from '../navigation/links';
import { decoded } from '../navigation/location';
import { NodePage } from '../nodes/node-page';
import { NodesPage } from '../nodes/nodes-page';
import { OverviewPage } from '../overview/overview-page';
import { PoolPage } from '../overview/pool-page';
import { RegionsPage } from '../regions/regions-page';
import { VariablePage, VariablesPage } from '../variables/variables';
import { Card, Empty, Page } from '../widgets/layout';
import { SignInPage } from './sign-in';

function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <Card>
        <Empty title="There is nothing at this address">
          Go to the <Link to="/ui">overview</Link>, or press <kbd>/</kbd> to search.
        </Empty>
      </Card>
    </Page>
  );
}

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path={/^\/ui(\/topology)?\/?$/} component={OverviewPage} />
      <Route path="/ui/pools/:id/:tab?">{({ id, tab = '' }) => <PoolPage name={decoded(id)} tab={tab} />}</Route>
      <Route path="/ui/jobs" component={JobsPage} />
      <Route path="/ui/jobs/run" component={RunJobPage} />
      <Route path="/ui/jobs/*">{(params) => <JobPage rest={params['*']} />}</Route>
      <Route path="/ui/allocations" component={AllocationsPage} />
      <Route path="/ui/allocations/:id/:tab?">
        {({ id, tab = '' }) => <AllocationPage id={decoded(id)} tab={tab} />}
      </Route>
      <Route path="/ui/allocations/:id/:task/logs">
        {({ id, task }) => <AllocationPage id={decoded(id)} tab="logs" task={decoded(task)} />}
      </Route>
      <Route path="/ui/evaluations" component={EvaluationsPage} />
      <Route path="/ui/deployments" component={DeploymentsPage} />
      <Route path="/ui/deployments/:id">{({ id }) => <DeploymentPage id={decoded(id)} />}</Route>
      <Route path="/ui/variables">{() => <VariablesPage prefix="" />}</Route>
      <Route path="/ui/variables/path/*">{(params) => <VariablesPage prefix={decoded(params['*'])} />}</Route>
      <Route path="/ui/variables/var/*">{(params) => <VariablePage rest={params['*']} />}</Route>
      <Route path="/ui/clients" component={NodesPage} />
      <Route path="/ui/clients/:id/:tab?">{({ id, tab = '' }) => <NodePage id={decoded(id)} tab={tab} />}</Route>
      <Route path="/ui/drains" component={DrainsPage} />
      <Route path="/ui/drains/:id">{({ id }) => <OperationPage id={decoded(id)} />}</Route>
      <Route path="/ui/fleet/:tab?">{({ tab = '' }) => <FleetPage tab={tab} />}</Route>
      <Route path={/^\/ui\/(regions|servers)(\/|$)/} component={RegionsPage} />
      <Route path="/ui/settings/tokens" component={SignInPage} />
      <Route component={NoSuchPage} />
    </Switch>
  );
}
