import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { GroupSummary, Job, JobName, JobStub, JobSummary, TaskGroup } from '../api/types';
import { JobLink, PoolLink } from '../navigation/links';
import { Badge } from '../widgets/badge';
import { Parts } from '../widgets/bars';
import { cpu, memory, sum } from '../widgets/format';
import { Facts } from '../widgets/layout';
import { Table } from '../widgets/table';
import { Time } from '../widgets/time';

export const nameOf = ({ ID, Namespace }: Job | JobStub): JobName => ({ JobID: ID, Namespace });

/** Every event that concerns a job. */
export const eventsOf = (jobId: string): string[] =>
  ['Job', 'Allocation', 'Evaluation', 'Deployment'].map((topic) => `${topic}:${jobId}`);

export function useJobs(): UseQueryResult<JobStub[]> {
  return useRead('jobs', { params: { namespace: '*' }, on: ['Job', 'Allocation', 'Evaluation'] });
}

export function totalOf({ Summary }: JobSummary, state: keyof GroupSummary): number {
  return sum(Object.values(Summary), (group) => group[state]);
}

export function statusOfJob({ Stop, Status }: Job | JobStub): string {
  return Stop ? 'stopped' : Status;
}

/** A service's ended copies are its past, and would crowd out its present. A batch job's are its result. */
export function CopiesBar({ groups, type }: { groups: readonly GroupSummary[]; type: string }): ReactNode {
  const count = (state: keyof GroupSummary): number => sum(groups, (group) => group[state]);
  const ended = (state: keyof GroupSummary): number => (type.endsWith('batch') ? count(state) : 0);
  return (
    <Parts
      none="Nothing runs"
      parts={[
        ['running', count('Running'), 'good'],
        ['starting', count('Starting'), 'busy'],
        ['unknown', count('Unknown'), 'warn'],
        ['not placed', count('Queued'), 'warn'],
        ['complete', ended('Complete'), 'idle'],
        ['failed', ended('Failed') + ended('Lost'), 'bad'],
      ]}
    />
  );
}

export function JobFacts({ job }: { job: Job }): ReactNode {
  const launches = (job.Periodic && ', periodic') ?? (job.ParameterizedJob && ', parameterized') ?? '';
  return (
    <Facts
      facts={{
        Status: <Badge>{statusOfJob(job)}</Badge>,
        Type: job.Type + launches,
        Version: job.Stable ? `${job.Version}, stable` : job.Version,
        Submitted: <Time at={job.SubmitTime} />,
        Namespace: job.Namespace,
        Pool: <PoolLink name={job.NodePool} />,
        Datacenters: job.Datacenters.join(', '),
        Priority: job.Priority,
        'Launched by': job.ParentID && <JobLink job={{ JobID: job.ParentID, Namespace: job.Namespace }} />,
      }}
    />
  );
}

interface GroupsProps {
  job: Job;
  /** A moment in the past, if not now. */
  at?: string;
  /** With one, the table has the page's whole width, and says more. */
  action?: (group: TaskGroup) => ReactNode;
}

export function Groups({ job, at = '', action }: GroupsProps): ReactNode {
  const { data } = useRead<JobSummary>(path`job/${job.ID}/summary`, {
    params: { namespace: job.Namespace, at },
    on: at ? [] : eventsOf(job.ID),
    smooth: true,
  });
  const summaries = new Map(Object.entries(data?.Summary ?? {}));
  const need = ({ Tasks }: TaskGroup, of: 'CPU' | 'MemoryMB'): number =>
    sum(Tasks, ({ Resources }) => Resources?.[of] ?? 0);
  return (
    <Table
      rows={job.TaskGroups}
      keyOf={({ Name }) => Name}
      columns={{
        Group: ({ Name }) => Name,
        Wanted: ({ Count }) => (job.Type.startsWith('sys') ? 'one a node' : Count),
        Copies: ({ Name }) => data && <CopiesBar groups={[summaries.get(Name) ?? []].flat()} type={job.Type} />,
        Tasks:
          action !== undefined && (({ Tasks }) => Tasks.map(({ Name, Driver }) => `${Name} (${Driver})`).join(', ')),
        'Each needs':
          action !== undefined && ((group) => `${cpu(need(group, 'CPU'))}, ${memory(need(group, 'MemoryMB'))}`),
        '': action ?? false,
      }}
    />
  );
}
