import type { ReactNode } from 'react';
import { AllocationsCard } from '../allocations/allocation-table';
import { useListing, useRead, type Listing } from '../api/reads';
import { path } from '../api/request';
import type { Evaluation } from '../api/types';
import { deploymentAddress, evaluationAddress } from '../navigation/addresses';
import { IdLink, JobLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { shortId } from '../widgets/format';
import { Card, Empty, Facts, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { PagedTable } from '../widgets/table';
import { Time } from '../widgets/time';
import { NotPlaced } from './not-placed';

export function EvaluationTable({ from, ofOneJob }: { from: Listing<Evaluation>; ofOneJob?: boolean }): ReactNode {
  return (
    <Card>
      <PagedTable
        from={from}
        keyOf={({ ID }) => ID}
        empty={<Empty title="No evaluations">Each records one pass of the scheduler over a job.</Empty>}
        columns={{
          ID: ({ ID }) => <IdLink id={ID} to={evaluationAddress} />,
          Job: !ofOneJob && ((evaluation) => <JobLink job={evaluation} />),
          Status: ({ Status }) => <Badge>{Status}</Badge>,
          Trigger: ({ TriggeredBy }) => TriggeredBy,
          When: ({ CreateTime }) => <Time at={CreateTime} />,
          'Not placed': ({ FailedTGAllocs }) => Object.keys(FailedTGAllocs ?? {}).join(', '),
        }}
      />
    </Card>
  );
}

function EvaluationPage({ id }: { id: string }): ReactNode {
  const reading = useRead<Evaluation>(path`evaluation/${id}`, { on: [`Evaluation:${id}`] });
  const status = reading.data && <Badge>{reading.data.Status}</Badge>;
  return (
    <Page title={shortId(id)} parent={['Evaluations', '/ui/evaluations']} status={status}>
      <Loaded from={reading}>
        {(evaluation) => (
          <>
            <NotPlaced failures={evaluation.FailedTGAllocs} />
            <Card>
              <Facts
                facts={{
                  Job: <JobLink job={evaluation} />,
                  Trigger: evaluation.TriggeredBy,
                  When: <Time at={evaluation.CreateTime} />,
                  Deployment: evaluation.DeploymentID && <IdLink id={evaluation.DeploymentID} to={deploymentAddress} />,
                  Detail: evaluation.StatusDescription,
                }}
              />
            </Card>
            <AllocationsCard
              route={path`evaluation/${id}/allocations`}
              on={[`Allocation:${evaluation.JobID}`]}
              omit="Job"
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function AllEvaluations(): ReactNode {
  return (
    <Page title="Evaluations">
      <EvaluationTable from={useListing('evaluations', { params: { namespace: '*' }, on: ['Evaluation'] })} />
    </Page>
  );
}

export function EvaluationsPage(): ReactNode {
  const id = useParam('currentEval');
  return id ? <EvaluationPage id={id} /> : <AllEvaluations />;
}
