import { formatDuration, MINUTE_NS, SECOND_NS } from './duration.js';
import type { MigrateInput, UpdateInput } from './input.js';
import { MAX_COUNT, MAX_QUANTITY } from './limits.js';
import type { Report } from './report.js';
import type { JobSpec, MigrateSpec, UpdateSpec } from './spec.js';

/** The fields that `update` and `migrate` share. */
function parsePacing(input: MigrateInput, report: Report): Omit<MigrateSpec, 'HealthCheck'> {
  const { MaxParallel = 1, MaxSurge = 0, MinHealthyTime = 10 * SECOND_NS, HealthyDeadline = 5 * MINUTE_NS } = input;
  if (MinHealthyTime >= HealthyDeadline) {
    report.refuse(
      `min_healthy_time (${formatDuration(MinHealthyTime)}) must be less than healthy_deadline (${formatDuration(HealthyDeadline)})`,
    );
  }
  return {
    MaxParallel: report.inRange('max_parallel', MaxParallel, 0, MAX_QUANTITY),
    MaxSurge: report.inRange('MaxSurge', MaxSurge, 0, MAX_COUNT),
    MinHealthyTime,
    HealthyDeadline,
  };
}

export function parseMigrate(input: MigrateInput, outer: Report): MigrateSpec {
  const report = outer.within('migrate');
  return {
    ...parsePacing(input, report),
    HealthCheck: report.oneOf('health_check', input.HealthCheck, ['checks', 'task_states']),
  };
}

export function parseUpdate(input: UpdateInput, type: JobSpec['Type'], outer: Report): UpdateSpec {
  const report = outer.within('update');
  const pacing = parsePacing(input, report);
  const { ProgressDeadline = 10 * MINUTE_NS, Canary = 0, AutoRevert = false, AutoPromote = false } = input;
  if (ProgressDeadline !== 0 && pacing.HealthyDeadline >= ProgressDeadline) {
    report.refuse(
      `healthy_deadline (${formatDuration(pacing.HealthyDeadline)}) must be less than progress_deadline (${formatDuration(ProgressDeadline)})`,
    );
  }
  if (AutoPromote && Canary === 0) report.refuse('auto_promote needs a canary count above 0');
  if (type === 'system') report.inRange('canary, a percentage on a system job,', Canary, 0, 100);
  else report.inRange('canary', Canary, 0, MAX_COUNT);
  return {
    ...pacing,
    MaxSurge: type === 'service' ? pacing.MaxSurge : 0,
    HealthCheck: report.oneOf('health_check', input.HealthCheck, ['checks', 'task_states', 'manual']),
    ProgressDeadline,
    Stagger: input.Stagger || 30 * SECOND_NS,
    Canary,
    AutoRevert,
    AutoPromote,
  };
}
