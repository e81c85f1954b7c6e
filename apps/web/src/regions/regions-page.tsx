import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { queryString, statusOf } from '../api/request';
import type { Replication } from '../api/types';
import { Link } from '../navigation/links';
import { Badge } from '../widgets/badge';
import { duration } from '../widgets/format';
import { Card, Facts, Notice, Page } from '../widgets/layout';
import { Loaded } from '../widgets/loaded';
import { Time } from '../widgets/time';
import { useRegions } from './region-picker';

const POLL_MS = 5000;

interface Self {
  readonly stats: {
    readonly drover: { readonly version: string };
    readonly log: { readonly index: string; readonly writer: string };
    readonly projection: { readonly status: string };
  };
}

function followingOf(replication: Replication): string {
  const { Region, AuthoritativeRegion, CaughtUp, LagMs } = replication;
  if (Region === AuthoritativeRegion) return 'This is the authority';
  return `From ${AuthoritativeRegion}, ${CaughtUp ? 'caught up' : `${duration(LagMs)} behind`}`;
}

function RegionCard({ region }: { region: string }): ReactNode {
  const reading = { params: { region }, everyMs: POLL_MS };
  // Anyone may ask for its health. The rest is left out for a token that may not read it.
  const health = useRead('agent/health', reading);
  const { data: self } = useRead<Self>('agent/self', reading);
  const standing = useRead<Replication>('replication', reading);
  const { data: replication } = standing;
  const status = health.error ? 'unreachable' : replication?.Error ? 'behind' : 'ready';
  const title = (
    <>
      {region} {!health.isPending && <Badge tone={status === 'ready' ? 'good' : undefined}>{status}</Badge>}
    </>
  );
  const open = (
    <Link to={`/ui${queryString({ region })}`} className="button" aria-label={`Open ${region}`}>
      Open
    </Link>
  );
  return (
    <Card title={title} aside={open}>
      {health.error ? (
        <Notice tone="bad" title="It does not answer, or is not ready">
          <p>{health.error.message}</p>
        </Notice>
      ) : (
        <Facts
          facts={{
            'Pools and namespaces': replication
              ? followingOf(replication)
              : statusOf(standing.error) === 403 && 'Your token may not see this',
            'Last contact': replication?.LastContact && <Time at={replication.LastContact} />,
            Version: self?.stats.drover.version,
            Writer: self?.stats.log.writer,
            'Last commit': self?.stats.log.index,
            Database: self?.stats.projection.status,
          }}
        />
      )}
      {!health.error && replication?.Error && (
        <Notice tone="warn" title="It cannot follow the authority">
          <p>{replication.Error}</p>
        </Notice>
      )}
      {replication?.DeferredDeletions.map(({ Kind, Name, Reason }) => (
        <Notice key={`${Kind} ${Name}`} tone="warn" title={`The ${Kind} ${Name} was deleted, and is kept here`}>
          <p>{Reason}</p>
        </Notice>
      ))}
    </Card>
  );
}

export function RegionsPage(): ReactNode {
  return (
    <Page title="Regions">
      <Loaded from={useRegions()}>
        {(regions) => (
          <>
            {regions.map((region) => (
              <RegionCard key={region} region={region} />
            ))}
            {regions.length === 1 && (
              <p className="muted">
                There is one region. Join others to it with <code>--peer</code> and <code>--authoritative-region</code>.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
