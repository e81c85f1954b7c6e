import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import type { Deployment, JobStub, NodeUsage } from '../api/types';
import { ACTIVE_DEPLOYMENTS } from '../deployments/deployment-table';
import { nameOf, totalOf } from '../jobs/job-facts';
import { deploymentAddress, jobAddress, nodeAddress } from '../navigation/addresses';
import { Link } from '../navigation/links';
import { copiesOn } from '../nodes/fullness';
import { Badge } from '../widgets/badge';
import { counted } from '../widgets/format';
import { Card } from '../widgets/layout';

const MAX_OF_A_KIND = 4;

interface Item {
  readonly status: string;
  readonly name: string;
  readonly detail: string;
  readonly address: string;
}

/** What is under way, and what is wrong. It is not there when all is quiet. */
export function Attention({ nodes, jobs }: { nodes: readonly NodeUsage[]; jobs: readonly JobStub[] }): ReactNode {
  const { data: deployments = [] } = useRead<Deployment[]>('deployments', {
    params: { namespace: '*', filter: ACTIVE_DEPLOYMENTS, reverse: true, per_page: MAX_OF_A_KIND + 1 },
    on: ['Deployment'],
  });
  const silent = nodes.filter(({ Status }) => Status === 'down' || Status === 'disconnected');
  const blocked = jobs.filter((job) => totalOf(job.JobSummary, 'Queued') > 0);
  const kinds: [more: string, address: string, items: Item[]][] = [
    [
      'More nodes are silent',
      '/ui/clients?q=down',
      silent.map(({ ID, Name, Status }) => ({
        status: Status,
        name: Name,
        detail: 'Its agent has fallen silent',
        address: nodeAddress(ID),
      })),
    ],
    [
      'More jobs are blocked',
      '/ui/jobs?q=blocked',
      blocked.map((job) => ({
        status: 'blocked',
        name: job.ID,
        detail: `${counted(totalOf(job.JobSummary, 'Queued'), 'copy', 'copies')} cannot be placed`,
        address: jobAddress(nameOf(job)),
      })),
    ],
    [
      'More nodes are draining',
      '/ui/drains',
      nodes
        .filter(({ Drain }) => Drain)
        .map((node) => ({
          status: 'draining',
          name: node.Name,
          detail: `${counted(copiesOn(node), 'allocation')} still there`,
          address: `${nodeAddress(node.ID)}/drain`,
        })),
    ],
    [
      'More deployments are active',
      '/ui/deployments?show=active',
      deployments.map(({ ID, JobID, Status, StatusDescription }) => ({
        status: Status === 'running' ? 'deploying' : Status,
        name: JobID,
        detail: StatusDescription,
        address: deploymentAddress(ID),
      })),
    ],
  ];
  if (kinds.every(([, , items]) => items.length === 0)) return null;
  return (
    <Card title="Happening now">
      <ul className="attention">
        {kinds.flatMap(([more, all, items]) => [
          ...items.slice(0, MAX_OF_A_KIND).map(({ status, name, detail, address }) => (
            <li key={address} data-row>
              <Badge>{status}</Badge>
              <Link to={address} className="clipped">
                {name}
              </Link>
              <span className="muted clipped">{detail}</span>
            </li>
          )),
          items.length > MAX_OF_A_KIND && (
            <li key={all} data-row>
              <span />
              <Link to={all}>{more}</Link>
            </li>
          ),
        ])}
      </ul>
    </Card>
  );
}
