import type { AnchorHTMLAttributes, ReactNode } from 'react';
import { Link as RouterLink } from 'wouter';
import type { JobName } from '../api/types';
import { shortId } from '../widgets/format';
import { allocationAddress, jobAddress, nodeAddress, poolAddress } from './addresses';
import { inRegion } from './location';

export function Link({ to, ...rest }: { to: string } & AnchorHTMLAttributes<HTMLAnchorElement>): ReactNode {
  return <RouterLink href={inRegion(to)} {...rest} />;
}

export function JobLink({ job }: { job: JobName }): ReactNode {
  return (
    <Link to={jobAddress(job)}>
      {job.Namespace !== 'default' && <span className="muted">{job.Namespace} / </span>}
      {job.JobID}
    </Link>
  );
}

export function NodeLink({ id, name }: { id: string; name: string | undefined }): ReactNode {
  return <Link to={nodeAddress(id)}>{name || shortId(id)}</Link>;
}

export function PoolLink({ name }: { name: string }): ReactNode {
  return <Link to={poolAddress(name)}>{name}</Link>;
}

export function IdLink({ id, to }: { id: string; to: (id: string) => string }): ReactNode {
  return (
    <Link to={to(id)} className="id">
      {shortId(id)}
    </Link>
  );
}

export function AllocationLink({ id }: { id: string }): ReactNode {
  return <IdLink id={id} to={allocationAddress} />;
}
