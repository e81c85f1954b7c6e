import type { ReactNode } from 'react';
import { statusOf } from '../api/request';
import { Link } from '../navigation/links';
import { Notice } from './layout';

const UNAVAILABLE = ['Drover cannot answer now', 'Running tasks are not affected.'] as const;
const EXPLANATIONS: Readonly<Record<number, readonly [title: string, advice?: string]>> = {
  0: ['Drover cannot be reached', 'Check that it is running, and your connection to it.'],
  400: ['Drover refused this'],
  403: ['This is not allowed'],
  404: ['Not found', 'It may have been purged or garbage-collected, or belong to another region.'],
  409: ['This conflicts with a newer change'],
  429: ['Drover is busy', 'Try again in a moment.'],
  502: UNAVAILABLE,
  503: UNAVAILABLE,
  504: ['No answer came in time', 'A change may still have taken effect.'],
};

export function Failure({ error, retry }: { error: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  const status = statusOf(error);
  const [title, advice] = EXPLANATIONS[status ?? -1] ?? ['That did not work'];
  const action =
    status === 403 ? (
      <Link to="/ui/settings/tokens" className="button">
        Use another token
      </Link>
    ) : (
      retry && status !== 404 && <button onClick={() => void retry()}>Try again</button>
    );
  return (
    <Notice tone="bad" title={title} action={action}>
      <p className={error.message.includes('\n') ? 'verbatim' : undefined}>{error.message}</p>
      {advice && <p className="muted">{advice}</p>}
    </Notice>
  );
}

export interface Loadable<Value> {
  readonly data: Value | undefined;
  readonly error: Error | null;
  readonly refetch: () => unknown;
}

interface LoadedProps<Value> {
  from: Loadable<Value>;
  children: (value: Value) => ReactNode;
}

/** Through an outage the last answer stays, since the shell says that it is old. What is gone or forbidden goes. */
export function Loaded<Value>({ from: { data, error, refetch }, children }: LoadedProps<Value>): ReactNode {
  const isFinal = [400, 403, 404].includes(statusOf(error) ?? 0);
  if (data !== undefined && !isFinal) return children(data);
  if (error) return <Failure error={error} retry={refetch} />;
  return <div className="loading" role="progressbar" aria-label="Loading" />;
}
