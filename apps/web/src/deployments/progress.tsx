import type { ReactNode } from 'react';
import { path, put } from '../api/request';
import type { Deployment, DeploymentGroup } from '../api/types';
import { Badge } from '../widgets/badge';
import { Parts } from '../widgets/bars';
import { Action } from '../widgets/dialog';
import { sum } from '../widgets/format';
import { Table } from '../widgets/table';
import { Time } from '../widgets/time';

export const isActive = ({ Status }: Deployment): boolean => Status === 'running' || Status === 'paused';
const awaitsPromotion = ({ DesiredCanaries, Promoted }: DeploymentGroup): boolean => DesiredCanaries > 0 && !Promoted;

export function DeploymentStatus({ deployment: { Status } }: { deployment: Deployment }): ReactNode {
  return <Badge>{Status === 'running' ? 'deploying' : Status}</Badge>;
}

export function RolloutBar({ groups }: { groups: readonly DeploymentGroup[] }): ReactNode {
  const total = (count: (group: DeploymentGroup) => number): number => sum(groups, count);
  const [healthy, unhealthy] = [total((each) => each.HealthyAllocs), total((each) => each.UnhealthyAllocs)];
  const placed = total((each) => each.PlacedAllocs);
  return (
    <Parts
      none="No copies"
      parts={[
        ['healthy', healthy, 'good'],
        ['not judged', placed - healthy - unhealthy, 'busy'],
        ['unhealthy', unhealthy, 'bad'],
        ['to go', total((each) => each.DesiredTotal) - placed, 'idle'],
      ]}
    />
  );
}

export function GroupProgress({ deployment }: { deployment: Deployment }): ReactNode {
  const groups = Object.entries(deployment.TaskGroups);
  const canaries = ([, group]: [string, DeploymentGroup]): string => {
    if (group.DesiredCanaries === 0) return 'none';
    return group.Promoted ? 'promoted' : `${group.PlacedCanaries?.length ?? 0} of ${group.DesiredCanaries} placed`;
  };
  return (
    <Table
      rows={groups}
      keyOf={([name]) => name}
      columns={{
        Group: ([name]) => name,
        Progress: ([, group]) => <RolloutBar groups={[group]} />,
        Wanted: ([, group]) => group.DesiredTotal,
        Canaries: canaries,
        'On failure': ([, group]) => (group.AutoRevert ? 'reverts' : 'halts'),
        'Fails without progress':
          isActive(deployment) && (([, { RequireProgressBy: by }]) => (by ? <Time at={by} /> : 'no deadline now')),
      }}
    />
  );
}

export function DeploymentActions({ deployment }: { deployment: Deployment }): ReactNode {
  if (!isActive(deployment)) return null;
  const { ID, JobID, JobVersion, Status } = deployment;
  const groups = Object.values(deployment.TaskGroups);
  const waiting = groups.filter(awaitsPromotion);
  const [name, pauses] = [`version ${JobVersion} of ${JobID}`, Status === 'running'];
  return (
    <>
      <Action
        label={pauses ? 'Pause' : 'Resume'}
        question={`${pauses ? 'Pause' : 'Resume'} the deployment of ${name}?`}
        act={() => put(path`deployment/pause/${ID}`, { Pause: pauses })}
      >
        {pauses ? 'No more old copies are replaced, and its deadline stops.' : 'It goes on, with a fresh deadline.'}
      </Action>
      <Action
        label="Fail"
        kind="danger"
        question={`Fail the deployment of ${name}?`}
        act={() => put(path`deployment/fail/${ID}`, {})}
      >
        Unpromoted canaries stop, and no more old copies are replaced.{' '}
        {groups.some(({ AutoRevert }) => AutoRevert) && 'The job reverts to its last stable version, if it has one.'}
      </Action>
      {waiting.length > 0 && (
        <Action
          label="Promote"
          kind="primary"
          question={`Promote ${name}?`}
          unless={
            waiting.some((each) => each.HealthyAllocs < each.DesiredCanaries) && 'Its canaries are not healthy yet'
          }
          act={() => put(path`deployment/promote/${ID}`, { All: true })}
        >
          Each canary takes the place of an old copy, and the rest roll.
        </Action>
      )}
    </>
  );
}
