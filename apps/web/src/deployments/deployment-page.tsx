import type { ReactNode } from 'react';
import { AllocationsCard } from '../allocations/allocation-table';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { Deployment } from '../api/types';
import { WhyNotPlaced } from '../evaluations/not-placed';
import { AvailabilityCard } from '../history/availability';
import { HistoryCard } from '../history/entries';
import { JobLink } from '../navigation/links';
import { Time } from '../widgets/time';
import { shortId } from '../widgets/format';
import { Card, Facts, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { DeploymentActions, DeploymentStatus, GroupProgress, isActive } from './progress';

function Rollout({ deployment }: { deployment: Deployment }): ReactNode {
  const { ID, JobID, Namespace } = deployment;
  const inHistory = { job: JobID, namespace: Namespace, filter: `Summary contains "${shortId(ID)}"` };
  return (
    <>
      {isActive(deployment) && <WhyNotPlaced job={deployment} />}
      <Card>
        <Facts
          facts={{
            Job: <JobLink job={deployment} />,
            Version: deployment.JobVersion,
            Began: <Time at={deployment.CreateTime} />,
            State: deployment.StatusDescription,
          }}
        />
        <GroupProgress deployment={deployment} />
      </Card>
      <AvailabilityCard of={{ deployment: ID }} what="deployment" />
      <AllocationsCard route={path`deployment/allocations/${ID}`} on={[`Allocation:${JobID}`]} omit="Job" />
      <HistoryCard subject={{ params: inHistory, on: [`Deployment:${ID}`] }} />
    </>
  );
}

export function DeploymentPage({ id }: { id: string }): ReactNode {
  const reading = useRead<Deployment>(path`deployment/${id}`, { on: [`Deployment:${id}`] });
  const { data: deployment } = reading;
  return (
    <Page
      title={deployment ? `${deployment.JobID}, version ${deployment.JobVersion}` : shortId(id)}
      parent={['Deployments', '/ui/deployments']}
      status={deployment && <DeploymentStatus deployment={deployment} />}
      actions={deployment && <DeploymentActions deployment={deployment} />}
    >
      <Loaded from={reading}>{(now) => <Rollout deployment={now} />}</Loaded>
    </Page>
  );
}
