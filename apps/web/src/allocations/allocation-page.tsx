import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path, put } from '../api/request';
import type { Allocation, HistoryEntry, TaskState } from '../api/types';
import { Entries } from '../history/entries';
import { present, UnlessGone } from '../history/gone';
import { Timeline } from '../history/timeline';
import { allocationAddress, deploymentAddress } from '../navigation/addresses';
import { AllocationLink, IdLink, JobLink, NodeLink } from '../navigation/links';
import { Badge } from '../widgets/badge';
import { Action } from '../widgets/dialog';
import { counted, cpu, memory, shortId } from '../widgets/format';
import { Card, Empty, Facts, Page, Tabs } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Table } from '../widgets/table';
import { Time } from '../widgets/time';
import { AllocationStatus } from './allocation-table';
import { Logs } from './logs';

function AllocationFacts({ alloc }: { alloc: Allocation }): ReactNode {
  const healthy = alloc.DeploymentStatus?.Healthy;
  const ports = alloc.AllocatedResources.Shared.Ports;
  return (
    <Facts
      facts={{
        Status: <AllocationStatus alloc={alloc} />,
        ID: <span className="id">{shortId(alloc.ID)}</span>,
        Job: <JobLink job={alloc} />,
        Version: alloc.JobVersion,
        Node: <NodeLink id={alloc.NodeID} name={alloc.NodeName} />,
        Judged: typeof healthy === 'boolean' && (healthy ? 'healthy' : 'unhealthy'),
        Given: `${cpu(alloc.Resources.CPU)}, ${memory(alloc.Resources.MemoryMB)}`,
        Ports: ports.map(({ Label, HostIP, Value }) => `${Label} ${HostIP}:${Value}`).join(', '),
        Placed: <Time at={alloc.CreateTime} />,
        Deployment: alloc.DeploymentID && <IdLink id={alloc.DeploymentID} to={deploymentAddress} />,
        Replaces: alloc.PreviousAllocation && <AllocationLink id={alloc.PreviousAllocation} />,
        'Replaced by': alloc.NextAllocation && <AllocationLink id={alloc.NextAllocation} />,
        Stopped: alloc.DesiredDescription,
      }}
    />
  );
}

function TaskCard({ name, task }: { name: string; task: TaskState }): ReactNode {
  const aside = (
    <>
      <span className="muted">{counted(task.Restarts, 'restart')}</span>
      <Badge>{task.Failed ? 'failed' : task.State}</Badge>
    </>
  );
  return (
    <Card title={`Task ${name}`} aside={aside}>
      <Table
        rows={task.Events.toReversed()}
        keyOf={(_, at) => at}
        columns={{
          When: (event) => <Time at={event.Time} />,
          Event: ({ Type }) => Type,
          Detail: ({ DisplayMessage }) => <span className="prose">{DisplayMessage}</span>,
        }}
      />
    </Card>
  );
}

function AllocationOverview({ alloc }: { alloc: Allocation }): ReactNode {
  const why = useRead<{ Chain: HistoryEntry[] }>(path`allocation/${alloc.ID}/why`, { on: [`Allocation:${alloc.ID}`] });
  const tasks = Object.entries(alloc.TaskStates ?? {});
  return (
    <>
      <Card>
        <AllocationFacts alloc={alloc} />
      </Card>
      <div className="halves">
        <div className="stack">
          {tasks.map(([name, task]) => (
            <TaskCard key={name} name={name} task={task} />
          ))}
          {tasks.length === 0 && (
            <Card title="Tasks">
              <Empty title="Its node has not reported on it">It may be waiting for an earlier copy to exit.</Empty>
            </Card>
          )}
        </div>
        <Card title={alloc.DesiredStatus === 'run' ? 'Why it is here' : 'Why it was stopped'}>
          <Loaded from={why}>{({ Chain }) => <Entries entries={Chain} />}</Loaded>
        </Card>
      </div>
    </>
  );
}

function AllocationActions({ alloc: { ID, Name, DesiredStatus, ClientStatus } }: { alloc: Allocation }): ReactNode {
  if (DesiredStatus !== 'run' || (ClientStatus !== 'running' && ClientStatus !== 'pending')) return null;
  return (
    <>
      <Action label="Restart" question={`Restart ${Name}?`} act={() => put(path`client/allocation/${ID}/restart`, {})}>
        Its running tasks are stopped and started again, in place.
      </Action>
      <Action label="Stop" kind="danger" question={`Stop ${Name}?`} act={() => put(path`allocation/${ID}/stop`)}>
        It stops now, whatever the budget says, and the job gets another copy in its place.
      </Action>
    </>
  );
}

export function AllocationPage({ id, tab, task }: { id: string; tab: string; task?: string }): ReactNode {
  const [route, address, on] = [path`allocation/${id}`, allocationAddress(id), [`Allocation:${id}`]];
  const reading = useRead<Allocation>(route, { on });
  const alloc = present(reading);
  return (
    <Page
      title={reading.data?.Name ?? shortId(id)}
      parent={['Allocations', '/ui/allocations']}
      status={alloc && <AllocationStatus alloc={alloc} />}
      actions={alloc && <AllocationActions alloc={alloc} />}
    >
      <Tabs base={address} names={['Overview', 'Logs', 'Timeline']} current={tab} />
      {tab === 'timeline' ? (
        <Timeline<Allocation> route={route} subject={{ params: { alloc: id }, on }}>
          {(then) => <AllocationFacts alloc={then} />}
        </Timeline>
      ) : (
        <UnlessGone from={reading} what="allocation" address={address}>
          {(now) => (tab === 'logs' ? <Logs alloc={now} task={task} /> : <AllocationOverview alloc={now} />)}
        </UnlessGone>
      )}
    </Page>
  );
}
