import { problemWithCron, problemWithTimeZone } from '../launch/cron.js';
import { quote } from './format.js';
import type { JobInput } from './input.js';
import { runsToCompletion } from './kinds.js';
import type { Report } from './report.js';
import type { JobSpec, JobType } from './spec.js';

function parsePeriodic({ Periodic }: JobInput, outer: Report): JobSpec['Periodic'] {
  if (!Periodic) return null;
  const report = outer.within('periodic');
  const { Enabled = true, Spec = '', Specs = [], ProhibitOverlap = false } = Periodic;
  const TimeZone = Periodic.TimeZone || 'UTC';
  if (Spec !== '' && Specs.length > 0) report.refuse('give cron or crons, not both');
  if (Spec === '' && Specs.length === 0 && Enabled) report.refuse('crons is missing');
  for (const cron of Spec === '' ? Specs : [Spec]) {
    const problem = problemWithCron(cron);
    if (problem) report.refuse(`invalid cron ${quote(cron)}: ${problem}`);
  }
  const problem = problemWithTimeZone(TimeZone);
  if (problem) report.refuse(`invalid time_zone ${quote(TimeZone)}: ${problem}`);
  const SpecType = report.oneOf('the type of schedule', Periodic.SpecType, ['cron']);
  return { Enabled, SpecType, Spec, Specs, TimeZone, ProhibitOverlap };
}

function parseParameterized({ ParameterizedJob }: JobInput, outer: Report): JobSpec['ParameterizedJob'] {
  if (!ParameterizedJob) return null;
  const report = outer.within('parameterized');
  const { Payload, MetaRequired = [], MetaOptional = [] } = ParameterizedJob;
  report.distinct('meta key', [...new Set(MetaRequired), ...new Set(MetaOptional)]);
  return {
    Payload: report.oneOf('payload', Payload, ['optional', 'required', 'forbidden']),
    MetaRequired,
    MetaOptional,
  };
}

type Launching = Pick<
  JobSpec,
  'Periodic' | 'ParameterizedJob' | 'ParentID' | 'Dispatched' | 'DispatchIdempotencyToken' | 'Payload'
>;

/** What a job says of the jobs that it launches, or of the one that launched it. */
export function parseLaunching(input: JobInput, type: JobType, report: Report): Launching {
  const { ParentID = '', Dispatched = false, DispatchIdempotencyToken = '', Payload } = input;
  const block = input.Periodic ? 'periodic' : input.ParameterizedJob && 'parameterized';
  if (block && !runsToCompletion(type))
    report.refuse(`a ${type} job cannot be ${block}; set type to batch or sysbatch`);
  if (ParentID === '' && (Dispatched || Payload))
    report.refuse('only a dispatch gives a job a payload or marks it dispatched');
  return {
    Periodic: parsePeriodic(input, report),
    ParameterizedJob: parseParameterized(input, report),
    ParentID,
    Dispatched,
    DispatchIdempotencyToken,
    Payload: Payload || null,
  };
}
