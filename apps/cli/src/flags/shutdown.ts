import type { DrainSpec } from '#libs/domain';
import { Flag } from './flag.js';
import { durationMs } from './values.js';

export interface ShutdownFlags {
  readonly drainOnShutdown: boolean;
  /** In milliseconds. */
  readonly drainDeadline: number;
  readonly drainIgnoreSystemJobs: boolean;
}

export const shutdownFlags = [
  new Flag('--drain-on-shutdown', 'when told to stop, drain this node first; the next start makes it eligible again'),
  new Flag('--drain-deadline <duration>', 'that drain stops what is left after this', durationMs('1s', '168h'), {
    fallback: '1h',
  }),
  new Flag('--drain-ignore-system-jobs', 'that drain leaves system jobs running'),
];

export function shutdownDrainOf(flags: ShutdownFlags): DrainSpec | undefined {
  const { drainOnShutdown, drainDeadline: deadlineMs, drainIgnoreSystemJobs: ignoreSystemJobs } = flags;
  return drainOnShutdown ? { deadlineMs, ignoreSystemJobs } : undefined;
}
