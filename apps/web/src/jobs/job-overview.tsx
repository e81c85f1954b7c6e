import { useState, type ReactNode } from 'react';
import { AllocationsCard } from '../allocations/allocation-table';
import { useRead } from '../api/reads';
import { path, put } from '../api/request';
import type { Deployment, Job, JobStub, TaskGroup } from '../api/types';
import { DeploymentActions, GroupProgress, isActive } from '../deployments/progress';
import { WhyNotPlaced } from '../evaluations/not-placed';
import { deploymentAddress } from '../navigation/addresses';
import { Link } from '../navigation/links';
import { Field } from '../widgets/controls';
import { Action } from '../widgets/dialog';
import { Card, Empty, Notice } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Groups, JobFacts, nameOf } from './job-facts';
import { JobTable } from './jobs-page';

function LatestDeployment({ job }: { job: Job }): ReactNode {
  const { data: deployment } = useRead<Deployment | null>(path`job/${job.ID}/deployment`, {
    params: { namespace: job.Namespace },
    on: [`Deployment:${job.ID}`],
  });
  if (!deployment || deployment.JobVersion !== job.Version) return null;
  const link = <Link to={deploymentAddress(deployment.ID)}>The deployment of version {deployment.JobVersion}</Link>;
  if (deployment.Status === 'failed') {
    return (
      <Notice tone="bad" title={<>{link} failed</>}>
        <p>{deployment.StatusDescription}</p>
      </Notice>
    );
  }
  if (!isActive(deployment)) return null;
  return (
    <Card
      title={
        <>
          {link} <small>{deployment.StatusDescription}</small>
        </>
      }
      aside={<DeploymentActions deployment={deployment} />}
    >
      <GroupProgress deployment={deployment} />
    </Card>
  );
}

function Scale({ job, group }: { job: Job; group: TaskGroup }): ReactNode {
  const [count, setCount] = useState('');
  const scale = (): Promise<unknown> =>
    put(
      path`job/${job.ID}/scale`,
      { Count: Number(count), Target: { Group: group.Name } },
      { namespace: job.Namespace },
    );
  return (
    <Action
      label="Scale"
      question={`Scale ${group.Name} of ${job.ID}?`}
      onAsk={() => setCount(String(group.Count))}
      isChecking={!/^\d+$/.test(count)}
      act={scale}
    >
      <Field label={`Copies, now ${group.Count}`}>
        <input type="number" min={0} value={count} onChange={({ target }) => setCount(target.value)} />
      </Field>
    </Action>
  );
}

function Launches({ job }: { job: Job }): ReactNode {
  const launches = useRead<JobStub[]>('jobs', {
    params: { namespace: job.Namespace, prefix: `${job.ID}/` },
    on: ['Job'],
  });
  return (
    <Card title="Launches">
      <Loaded from={launches}>
        {(jobs) => (
          <JobTable
            jobs={jobs.filter(({ ParentID }) => ParentID === job.ID).sort((a, b) => b.SubmitTime - a.SubmitTime)}
            empty={<Empty title="No launches">Each run of this job is a job of its own, listed here.</Empty>}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function JobAllocations({ job: { ID, Namespace } }: { job: Job }): ReactNode {
  const [route, params] = [path`job/${ID}/allocations`, { namespace: Namespace }];
  return <AllocationsCard route={route} params={params} on={[`Allocation:${ID}`]} omit="Job" />;
}

export function JobOverview({ job }: { job: Job }): ReactNode {
  const launches = !job.ParentID && Boolean(job.Periodic ?? job.ParameterizedJob);
  const scales = !job.Stop && !launches && !job.Type.startsWith('sys');
  return (
    <>
      <WhyNotPlaced job={nameOf(job)} />
      <LatestDeployment job={job} />
      <Card>
        <JobFacts job={job} />
        <Groups job={job} action={(group) => scales && <Scale job={job} group={group} />} />
      </Card>
      {launches ? <Launches job={job} /> : <JobAllocations job={job} />}
    </>
  );
}
