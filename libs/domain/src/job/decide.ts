import { hurry } from '../allocation/decide.js';
import { activeDeployment } from '../deployment/steer.js';
import { groupsOf } from '../group/group.js';
import { lastIn, slotsOf } from '../group/slots.js';
import { hasFailed } from '../group/vacancy.js';
import { groupOf, isLauncher, runsOnEveryNode, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import { MAX_COUNT } from '../jobspec/limits.js';
import { refuseOutdatedDefault } from '../namespace/pools.js';
import { evaluate } from '../reconcile/job.js';
import type { PassRequest } from '../reconcile/pass.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Answer, type Refusal, type Result } from '../state/result.js';
import {
  addVersion,
  checkIndex,
  keyOfSpec,
  preserving,
  refuseHomeless,
  refuseIfClosed,
  refuseParentage,
  storedVersion,
} from './admit.js';
import type { JobCommand } from './commands.js';
import { currentVersion } from './lookup.js';
import { jobKey, versionKey, type Job } from './model.js';
import { tagVersion, untagVersion } from './tags.js';

const NOT_FOUND = refuse('not-found', 'job not found');

/** The first pass is part of the write's own commit, since the `nomad` CLI sleeps on a pending evaluation. */
function evaluated(draft: Draft, key: string, request: PassRequest): Answer {
  const stored = storedVersion(draft.state, key);
  const jobModifyIndex = stored?.createIndex;
  if (stored && isLauncher(stored.job.spec)) return { ok: true, jobModifyIndex };
  return { ok: true, evalId: evaluate(draft, key, { ...request, requested: true }).evalId, jobModifyIndex };
}

function refuseCount(job: JobSpec, { Scaling }: GroupSpec, count: number): Refusal | null {
  const [min, max] = [
    Scaling?.Min ?? 0,
    runsOnEveryNode(job.Type) ? 1 : Math.min(Scaling?.Max ?? MAX_COUNT, MAX_COUNT),
  ];
  if (count < min) return refuse('invalid', `group count was less than the minimum: ${count} < ${min}`);
  return count > max ? refuse('invalid', `group count was greater than the maximum: ${count} > ${max}`) : null;
}

/** Recorded on each allocation, so that the request still holds if room appears only later. */
function releaseFailedSlots(draft: Draft, job: Job): void {
  const slots = groupsOf(draft.state, job).flatMap(slotsOf);
  for (const last of slots.map(lastIn)) {
    if (!last || last.status !== 'failed' || !hasFailed(last) || draft.full) continue;
    draft.emit({ type: 'AllocationStopped', allocId: last.id, reason: 'retried', skipShutdownDelay: false });
  }
}

export const jobDeciders: Deciders<JobCommand> = {
  RegisterJob(draft, { job, submission, enforceIndex, preserveCounts, preserveResources, defaultPool }): Result {
    const key = keyOfSpec(job.spec);
    const stored = storedVersion(draft.state, key);
    const keep = { counts: preserveCounts, resources: preserveResources };
    const spec = stored ? preserving(job.spec, stored.job.spec, keep) : job.spec;
    return (
      refuseIfClosed(draft.state) ??
      refuseOutdatedDefault(draft.state, spec.Namespace, defaultPool) ??
      checkIndex(stored, enforceIndex) ??
      refuseParentage(stored, spec) ??
      addVersion(draft, spec, submission, 'register') ??
      evaluated(draft, key, { trigger: 'job-register' })
    );
  },

  StopJob(draft, { namespace, jobId, purge, skipShutdownDelay }): Result {
    const key = jobKey({ namespace, jobId });
    const stored = storedVersion(draft.state, key);
    if (!stored) return NOT_FOUND;
    addVersion(draft, { ...stored.job.spec, Stop: true }, purge ? null : stored.submission, 'stop');
    if (skipShutdownDelay) hurry(draft, draft.state.allocationsByJob.get(key));
    const answer = evaluated(draft, key, { trigger: 'job-deregister', skipShutdownDelay });
    if (purge) draft.emit({ type: 'JobPurged', namespace, jobId });
    return answer;
  },

  ScaleJob(draft, { type: _, enforceIndex, ...request }): Result {
    const key = jobKey(request);
    const stored = storedVersion(draft.state, key);
    if (!stored) return NOT_FOUND;
    const { spec } = stored.job;
    const group = groupOf(spec, request.group);
    if (!group) return refuse('invalid', `task group ${JSON.stringify(request.group)} does not exist in the job`);
    const conflict = refuseIfClosed(draft.state) ?? checkIndex(stored, enforceIndex);
    if (conflict) return conflict;
    draft.emit({ type: 'JobScaled', ...request, previousCount: group.Count });
    const { count } = request;
    if (count === null) return { ok: true, jobModifyIndex: stored.createIndex };
    // Scaling to zero is how an operator pulls a bad version, so no deployment stands in its way.
    if (count > 0 && activeDeployment(draft.state, key)) {
      return refuse('invalid', 'job scaling blocked due to active deployment');
    }
    const TaskGroups = spec.TaskGroups.map((each) => (each === group ? { ...group, Count: count } : each));
    return (
      refuseCount(spec, group, count) ??
      addVersion(draft, { ...spec, TaskGroups }, null, 'scale') ??
      evaluated(draft, key, { trigger: 'job-scaling' })
    );
  },

  RevertJob(draft, command): Result {
    const key = jobKey(command);
    const stored = storedVersion(draft.state, key);
    if (!stored) return NOT_FOUND;
    const { version, enforcePriorVersion } = command;
    if (version === stored.version) return refuse('invalid', "can't revert to current version");
    if (enforcePriorVersion !== null && enforcePriorVersion !== stored.version) {
      return refuse('conflict', `Current job has version ${stored.version}; enforcing version ${enforcePriorVersion}`);
    }
    const target = draft.state.jobVersions.get(versionKey(stored, version));
    if (!target) return refuse('not-found', `job "${stored.jobId}" at version ${version} not found`);
    return (
      addVersion(draft, target.job.spec, target.submission, 'revert') ??
      evaluated(draft, key, { trigger: 'job-register' })
    );
  },

  SetJobStability(draft, { type: _, ...request }): Result {
    const stored = storedVersion(draft.state, jobKey(request));
    if (!stored) return NOT_FOUND;
    if (!draft.state.jobVersions.get(versionKey(stored, request.version))) {
      return refuse('not-found', `job "${stored.jobId}" at version ${request.version} not found`);
    }
    draft.emit({ type: 'JobStabilitySet', ...request });
    return DONE;
  },

  TagJobVersion: tagVersion,
  UntagJobVersion: untagVersion,

  EvaluateJob(draft, command): Result {
    const key = jobKey(command);
    const job = draft.state.jobs.get(key);
    if (!job) return NOT_FOUND;
    if (isLauncher(currentVersion(draft.state, job).job.spec)) {
      return refuse('invalid', "can't evaluate a periodic or parameterized job; evaluate one that it launched");
    }
    if (command.forceReschedule) {
      const homeless = refuseHomeless(draft.state, currentVersion(draft.state, job).job.spec);
      if (homeless) return homeless;
      releaseFailedSlots(draft, job);
    }
    return evaluated(draft, key, { trigger: 'job-register' });
  },
};
