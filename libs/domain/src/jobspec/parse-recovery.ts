import { formatDuration, HOUR_NS, MINUTE_NS, SECOND_NS } from './duration.js';
import type { GroupInput, RescheduleInput, RestartInput } from './input.js';
import { runsToCompletion } from './kinds.js';
import { MAX_QUANTITY } from './limits.js';
import type { Report } from './report.js';
import type { DisconnectSpec, JobSpec, RescheduleSpec, RestartSpec } from './spec.js';

// Anything shorter lets a task that fails at once keep its node, or the scheduler, busy.
const MIN_RESTART_INTERVAL_NS = 5 * SECOND_NS;
const MIN_RESCHEDULE_DELAY_NS = 5 * SECOND_NS;
const MIN_RESCHEDULE_INTERVAL_NS = 15 * SECOND_NS;

const SERVICE_RESCHEDULE: RescheduleSpec = {
  Attempts: 0,
  Interval: 0,
  Delay: 30 * SECOND_NS,
  DelayFunction: 'exponential',
  MaxDelay: HOUR_NS,
  Unlimited: true,
};
const BATCH_RESCHEDULE: RescheduleSpec = {
  Attempts: 1,
  Interval: 24 * HOUR_NS,
  Delay: 5 * SECOND_NS,
  DelayFunction: 'constant',
  MaxDelay: 0,
  Unlimited: false,
};

export function defaultRestart(type: JobSpec['Type']): RestartSpec {
  const budget = runsToCompletion(type)
    ? { Attempts: 3, Interval: 24 * HOUR_NS }
    : { Attempts: 2, Interval: 30 * MINUTE_NS };
  return { ...budget, Delay: 15 * SECOND_NS, Mode: 'fail', RenderTemplates: false };
}

export function requireAtLeast(field: string, ns: number, minNs: number, report: Report): number {
  if (ns < minNs) report.refuse(`${field} must be at least ${formatDuration(minNs)}, not ${formatDuration(ns)}`);
  return ns;
}

export function parseRestart(input: RestartInput | undefined, inherited: RestartSpec, outer: Report): RestartSpec {
  if (!input) return inherited;
  const report = outer.within('restart');
  const { Attempts, Interval, Delay, RenderTemplates } = { ...inherited, ...input };
  const Mode = report.oneOf('mode', input.Mode || inherited.Mode, ['fail', 'delay']);
  report.inRange('attempts', Attempts, 0, MAX_QUANTITY);
  requireAtLeast('interval', Interval, MIN_RESTART_INTERVAL_NS, report);
  if (Attempts === 0 && Mode === 'delay') report.refuse('mode "delay" needs attempts above 0');
  if (Attempts * Delay > Interval) {
    report.refuse(
      `${Attempts} attempts with a delay of ${formatDuration(Delay)} do not fit in the interval of ${formatDuration(Interval)}`,
    );
  }
  return { Attempts, Interval, Delay, Mode, RenderTemplates };
}

export function parseReschedule(input: RescheduleInput, type: JobSpec['Type'], outer: Report): RescheduleSpec {
  const report = outer.within('reschedule');
  const defaults = type === 'batch' ? BATCH_RESCHEDULE : SERVICE_RESCHEDULE;
  const DelayFunction = report.oneOf('delay_function', input.DelayFunction || defaults.DelayFunction, [
    'constant',
    'exponential',
    'fibonacci',
  ]);
  const policy = { ...defaults, ...input, DelayFunction };
  const isLimited = report.inRange('attempts', policy.Attempts, 0, MAX_QUANTITY) > 0;
  if (!isLimited && !policy.Unlimited) return policy;
  if (isLimited && policy.Unlimited)
    report.refuse('attempts and unlimited contradict each other; set unlimited = false or attempts = 0');
  else if (isLimited) requireAtLeast('interval', policy.Interval, MIN_RESCHEDULE_INTERVAL_NS, report);
  requireAtLeast('delay', policy.Delay, MIN_RESCHEDULE_DELAY_NS, report);
  if (DelayFunction !== 'constant') requireAtLeast('max_delay', policy.MaxDelay, policy.Delay, report);
  return policy;
}

export function parseDisconnect(input: GroupInput['Disconnect'], outer: Report): DisconnectSpec | null {
  if (!input) return null;
  const report = outer.within('disconnect');
  const { LostAfter = 0, Replace = true, StopOnClientAfter } = input;
  if (LostAfter && StopOnClientAfter) report.refuse('lost_after and stop_on_client_after cannot both be set');
  return {
    LostAfter,
    Replace,
    Reconcile: report.oneOf('reconcile', input.Reconcile, [
      'best_score',
      'keep_original',
      'keep_replacement',
      'longest_running',
    ]),
    StopOnClientAfter: StopOnClientAfter || null,
  };
}
