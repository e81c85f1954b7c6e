import type { ReactNode } from 'react';
import type { Liveness } from '../api/events';
import { useRead } from '../api/reads';
import { statusOf } from '../api/request';
import { Notice } from '../widgets/layout';

/** An open stream is only silent while the writer or the database is down, so that has to be asked. */
const HEALTH_MS = 10_000;

/** Says so when the page cannot be trusted to be up to date. */
export function Trouble({ liveness }: { liveness: Liveness }): ReactNode {
  const { error } = useRead('agent/health', { everyMs: HEALTH_MS });
  const cause = statusOf(error) === 503 ? error?.message : undefined;
  if (liveness !== 'reconnecting' && cause === undefined) return null;
  return (
    <Notice tone="warn" title={cause ?? 'Reconnecting to Drover'}>
      <p>What this page shows may be out of date. Running tasks are not affected.</p>
    </Notice>
  );
}
