import type { ReactNode } from 'react';
import type { JobStub } from '../api/types';
import { jobAddress } from '../navigation/addresses';
import { Link, PoolLink } from '../navigation/links';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { FilterBox } from '../widgets/controls';
import { byName, matches } from '../widgets/format';
import { Card, Empty, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { Time } from '../widgets/time';
import { CopiesBar, nameOf, statusOfJob, totalOf, useJobs } from './job-facts';

const standingOf = (job: JobStub): string => (totalOf(job.JobSummary, 'Queued') > 0 ? 'blocked' : statusOfJob(job));

export function JobTable({ jobs, empty }: { jobs: readonly JobStub[]; empty: ReactNode }): ReactNode {
  return (
    <Table
      rows={jobs}
      keyOf={(job) => `${job.Namespace} ${job.ID}`}
      empty={empty}
      columns={{
        Job: (job) => <Link to={jobAddress(nameOf(job))}>{job.ID}</Link>,
        Status: (job) => <Badge>{standingOf(job)}</Badge>,
        Copies: ({ JobSummary, Type }) => <CopiesBar groups={Object.values(JobSummary.Summary)} type={Type} />,
        Type: ({ Type }) => Type,
        Namespace: ({ Namespace }) => Namespace,
        Pool: ({ NodePool }) => <PoolLink name={NodePool} />,
        Submitted: ({ SubmitTime }) => <Time at={SubmitTime} />,
      }}
    />
  );
}

export function JobsPage(): ReactNode {
  const [filter, namespace] = [useParam('q'), useParam('namespace')];
  const isShown = (job: JobStub): boolean =>
    ['', '*', job.Namespace].includes(namespace) &&
    // Launches are listed by the job that made them, unless they are looked for.
    (filter ? matches(filter, [job.ID, job.Namespace, job.Type, job.NodePool, standingOf(job)]) : !job.ParentID);
  const actions = (
    <>
      <FilterBox label="Filter by name, namespace or status" />
      <Link to="/ui/jobs/run" className="button primary">
        Run a job
      </Link>
    </>
  );
  const empty = filter ? (
    <Empty title="No job matches">Try a name, a namespace, a type or a status.</Empty>
  ) : (
    <Empty title="No jobs yet">
      <Link to="/ui/jobs/run">Run one here</Link>, or with <code>drover job run FILE</code>.
    </Empty>
  );
  return (
    <Page title="Jobs" actions={actions}>
      <Card>
        <Loaded from={useJobs()}>
          {(jobs) => <JobTable jobs={jobs.filter(isShown).sort((a, b) => byName(a.ID, b.ID))} empty={empty} />}
        </Loaded>
      </Card>
    </Page>
  );
}
