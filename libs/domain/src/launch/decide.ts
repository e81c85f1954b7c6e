import { keyOfSpec, refuseIfClosed } from '../job/admit.js';
import { childrenOf, currentVersion } from '../job/lookup.js';
import { jobKey, type Job } from '../job/model.js';
import { isLauncher, runsOnSchedule, takesDispatches, type JobSpec } from '../jobspec/index.js';
import { MAX_NAME_BYTES, MAX_PAYLOAD_BYTES } from '../jobspec/limits.js';
import { byteLength, isPrintable } from '../jobspec/names.js';
import { evaluate } from '../reconcile/job.js';
import type { CommandOf } from '../state/commands.js';
import type { Deciders } from '../state/decide.js';
import type { Draft } from '../state/draft.js';
import { refuse, type Refusal, type Result } from '../state/result.js';
import type { State } from '../state/state.js';
import { launch, scheduledChild, unixSeconds } from './children.js';
import type { LaunchCommand } from './model.js';

type Dispatch = CommandOf<'DispatchJob'>;

function payloadBytes(base64: string): number {
  return Math.floor((base64.replace(/={1,2}$/, '').length * 3) / 4);
}

function problemWith({ ParameterizedJob: rules }: JobSpec, { payload, meta, idPrefix }: Dispatch): string | null {
  const { Payload, MetaRequired = [], MetaOptional = [] } = rules ?? {};
  if (!payload && Payload === 'required') return 'Payload is not provided but required by parameterized job';
  if (payload && Payload === 'forbidden') return 'Payload provided but forbidden by parameterized job';
  const bytes = payloadBytes(payload ?? '');
  if (bytes > MAX_PAYLOAD_BYTES) return `Payload exceeds maximum size; ${bytes} > ${MAX_PAYLOAD_BYTES}`;
  const unknown = Object.keys(meta).filter((key) => !MetaRequired.includes(key) && !MetaOptional.includes(key));
  if (unknown.length > 0) return `Dispatch request included unpermitted metadata keys: ${JSON.stringify(unknown)}`;
  const missing = MetaRequired.filter((key) => !Object.hasOwn(meta, key));
  if (missing.length > 0) return `Dispatch did not provide required meta keys: ${JSON.stringify(missing)}`;
  if (Object.values(meta).some((value) => value.includes('\0'))) return 'meta may not contain a NUL character';
  if (isPrintable(idPrefix) && !/\s/.test(idPrefix) && byteLength(idPrefix) <= MAX_NAME_BYTES) return null;
  return `the ID prefix may have at most ${MAX_NAME_BYTES} bytes, and no spaces or control characters`;
}

function dispatchedChild(draft: Draft, parent: JobSpec, request: Dispatch): JobSpec {
  const prefix = request.idPrefix === '' ? '' : `${request.idPrefix}-`;
  const ID = `${parent.ID}/dispatch-${prefix}${unixSeconds(draft.nowMs)}-${draft.newId().slice(0, 8)}`;
  const child = {
    ...parent,
    ID,
    Name: ID,
    ParentID: parent.ID,
    Dispatched: true,
    DispatchIdempotencyToken: request.idempotencyToken,
    Payload: request.payload || null,
    Priority: request.priority ?? parent.Priority,
    Meta: { ...parent.Meta, ...request.meta },
  };
  return draft.state.jobs.get(keyOfSpec(child)) ? dispatchedChild(draft, parent, request) : child;
}

function dispatchedBefore(state: State, job: Job, token: string): Job | undefined {
  const hasToken = (child: Job): boolean => currentVersion(state, child).job.spec.DispatchIdempotencyToken === token;
  return token === '' ? undefined : childrenOf(state, job).find(hasToken);
}

function launched(draft: Draft, child: JobSpec, cause: 'force' | 'dispatch'): Result {
  const refusal = launch(draft, child, cause);
  if (refusal) return refusal;
  const trigger = cause === 'force' ? 'periodic-job' : 'job-register';
  const { evalId } = evaluate(draft, keyOfSpec(child), { trigger, requested: true });
  return { ok: true, createdId: child.ID, ...(!isLauncher(child) && { evalId }) };
}

function refuseIfStopped({ ID, Stop }: JobSpec): Refusal | null {
  return Stop ? refuse('invalid', `job ${JSON.stringify(ID)} is stopped; start it first`) : null;
}

export const launchDeciders: Deciders<LaunchCommand> = {
  DispatchJob(draft, request): Result {
    const { state } = draft;
    const job = state.jobs.get(jobKey(request));
    if (!job) return refuse('not-found', 'parameterized job not found');
    const { spec } = currentVersion(state, job).job;
    if (!takesDispatches(spec)) return refuse('invalid', `job ${JSON.stringify(spec.ID)} is not a parameterized job`);
    const earlier = dispatchedBefore(state, job, request.idempotencyToken);
    if (earlier) return { ok: true, createdId: earlier.jobId, jobModifyIndex: earlier.createIndex };
    const problem = problemWith(spec, request);
    if (problem) return refuse('invalid', problem);
    return (
      refuseIfClosed(state) ??
      refuseIfStopped(spec) ??
      launched(draft, dispatchedChild(draft, spec, request), 'dispatch')
    );
  },

  ForceLaunch(draft, name): Result {
    const job = draft.state.jobs.get(jobKey(name));
    if (!job) return refuse('not-found', 'job not found');
    const { spec } = currentVersion(draft.state, job).job;
    if (!runsOnSchedule(spec))
      return refuse('invalid', `job ${JSON.stringify(spec.ID)} is not periodic, or takes dispatches`);
    return refuseIfStopped(spec) ?? launched(draft, scheduledChild(draft.state, spec, draft.nowMs), 'force');
  },
};
