import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import type { JobStub } from '../api/types';
import { Card, Page } from '../widgets/layout';
import { JobTable } from './jobs-page';

interface NamesakesProps {
  name: string;
  children: (namespace: string) => ReactNode;
}

/** Some of the links that the `nomad` CLI prints name no namespace. If several have such a job, the reader chooses. */
export function InItsNamespace({ name, children }: NamesakesProps): ReactNode {
  const { data = [], isPending } = useRead<JobStub[]>('jobs', { params: { namespace: '*', prefix: name } });
  if (isPending) return null;
  const namesakes = data.filter(({ ID }) => ID === name);
  if (namesakes.length < 2) return children(namesakes[0]?.Namespace ?? 'default');
  return (
    <Page title={name} parent={['Jobs', '/ui/jobs']}>
      <Card title="Several namespaces have a job of this name">
        <JobTable jobs={namesakes} empty={null} />
      </Card>
    </Page>
  );
}
