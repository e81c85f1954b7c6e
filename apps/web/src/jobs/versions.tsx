import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path, put } from '../api/request';
import type { Diff, Job } from '../api/types';
import { useParam } from '../navigation/location';
import { Badge } from '../widgets/badge';
import { Choice } from '../widgets/controls';
import { Action } from '../widgets/dialog';
import { Card } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Time } from '../widgets/time';
import { JobDiff } from './diff';

function VersionCard({ version, current, diff }: { version: Job; current: Job; diff: Diff | undefined }): ReactNode {
  const isCurrent = version.Version === current.Version;
  const revert = (): Promise<unknown> =>
    put(
      path`job/${current.ID}/revert`,
      { JobVersion: version.Version, EnforcePriorVersion: current.Version },
      { namespace: current.Namespace },
    );
  const title = (
    <>
      Version {version.Version} {isCurrent && <Badge tone="busy">current</Badge>}
      {version.Stable && <Badge>stable</Badge>}
      {version.VersionTag && <Badge tone="idle">{version.VersionTag.Name}</Badge>}
      <small>
        <Time at={version.SubmitTime} />
      </small>
    </>
  );
  const aside = !isCurrent && (
    <Action label="Revert" question={`Revert ${current.ID} to version ${version.Version}?`} act={revert}>
      It is registered as a new version, and rolls out like any other.
    </Action>
  );
  return (
    <Card title={title} aside={aside}>
      {diff && <JobDiff diff={diff} />}
    </Card>
  );
}

export function Versions({ job }: { job: Job }): ReactNode {
  const againstCurrent = useParam('against') === 'current';
  const history = useRead<{ Versions: Job[]; Diffs: Diff[] }>(path`job/${job.ID}/versions`, {
    params: { namespace: job.Namespace, diffs: true, diff_version: againstCurrent ? job.Version : undefined },
    on: [`Job:${job.ID}`],
  });
  return (
    <>
      <div>
        <Choice
          label="Compare"
          param="against"
          options={{ '': 'What each changed', current: 'What a revert would change' }}
        />
      </div>
      <Loaded from={history}>
        {({ Versions: versions, Diffs }) =>
          versions.map((version, at) => (
            <VersionCard
              key={version.Version}
              version={version}
              current={job}
              diff={againstCurrent && at === 0 ? undefined : Diffs[at]}
            />
          ))
        }
      </Loaded>
    </>
  );
}
