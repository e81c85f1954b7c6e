import type { ReactNode } from 'react';
import { useListing, useRead } from '../api/reads';
import { ask, path, put } from '../api/request';
import type { Job } from '../api/types';
import { DeploymentTable } from '../deployments/deployment-table';
import { EvaluationTable } from '../evaluations/evaluations';
import { present, UnlessGone } from '../history/gone';
import { Timeline } from '../history/timeline';
import { jobAddress, parseNamespaced } from '../navigation/addresses';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { Action } from '../widgets/dialog';
import { Page, Tabs } from '../widgets/layout';
import { EditJob } from './editor';
import { eventsOf, Groups, JobFacts, statusOfJob } from './job-facts';
import { JobAllocations, JobOverview } from './job-overview';
import { InItsNamespace } from './namesakes';
import { Versions } from './versions';

function JobDeployments({ job: { ID, Namespace } }: { job: Job }): ReactNode {
  const reading = { params: { namespace: Namespace }, on: [`Deployment:${ID}`] };
  return <DeploymentTable from={useListing(path`job/${ID}/deployments`, reading)} ofOneJob />;
}

function JobEvaluations({ job: { ID, Namespace } }: { job: Job }): ReactNode {
  const reading = { params: { namespace: Namespace }, on: [`Evaluation:${ID}`] };
  return <EvaluationTable from={useListing(path`job/${ID}/evaluations`, reading)} ofOneJob />;
}

const TABS = ['Overview', 'Allocations', 'Versions', 'Deployments', 'Evaluations', 'Definition', 'Timeline'];
const CONTENTS: Readonly<Record<string, (props: { job: Job }) => ReactNode>> = {
  allocations: JobAllocations,
  versions: Versions,
  deployments: JobDeployments,
  evaluations: JobEvaluations,
  definition: EditJob,
};

function JobActions({ job }: { job: Job }): ReactNode {
  const [route, params] = [path`job/${job.ID}`, { namespace: job.Namespace }];
  return job.Stop ? (
    <Action
      label="Start"
      kind="primary"
      question={`Start ${job.ID}?`}
      act={() => put(route, { Job: { ...job, Stop: false } }, params)}
    >
      It runs again as it was when it was stopped, as a new version.
    </Action>
  ) : (
    <Action
      label="Stop"
      kind="danger"
      question={`Stop ${job.ID}?`}
      act={() => ask(route, { method: 'DELETE', params })}
    >
      Every allocation of the job is stopped. It can be started again until it is garbage-collected.
    </Action>
  );
}

function NamedJob({ name, namespace, tab }: { name: string; namespace: string; tab: string }): ReactNode {
  const [route, params, on] = [path`job/${name}`, { namespace }, eventsOf(name)];
  const address = jobAddress({ JobID: name, Namespace: namespace });
  const reading = useRead<Job>(route, { params, on });
  const job = present(reading);
  const Content = CONTENTS[tab] ?? JobOverview;
  return (
    <Page
      title={name}
      parent={['Jobs', '/ui/jobs']}
      status={job && <Badge>{statusOfJob(job)}</Badge>}
      actions={job && <JobActions job={job} />}
    >
      <Tabs base={address} names={TABS} current={tab} />
      {tab === 'timeline' ? (
        <Timeline<Job> route={route} params={params} subject={{ params: { job: name, namespace }, on }}>
          {(then, at) => (
            <>
              <JobFacts job={then} />
              <Groups job={then} at={at} />
            </>
          )}
        </Timeline>
      ) : (
        <UnlessGone from={reading} what="job" address={address}>
          {(now) => <Content job={now} />}
        </UnlessGone>
      )}
    </Page>
  );
}

export function JobPage({ rest }: { rest: string }): ReactNode {
  const inQuery = useParam('namespace');
  const { name, namespace = inQuery, tab } = parseNamespaced(rest, [...Object.keys(CONTENTS), 'timeline']);
  const page = (within: string): ReactNode => <NamedJob name={name} namespace={within} tab={tab} />;
  return namespace && namespace !== '*' ? page(namespace) : <InItsNamespace name={name}>{page}</InItsNamespace>;
}
