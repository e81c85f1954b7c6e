import type { JobVersion } from '../job/model.js';
import type { Draft } from '../state/draft.js';
import { findingsSchema, type Cause, type Evaluation, type Findings } from './model.js';

/** A complete evaluation that found nothing to report. */
export function findingsFor(version: JobVersion, id: string, { trigger, nodeId }: Cause): Findings {
  const { namespace, jobId, jobCreateIndex, job } = version;
  return {
    id,
    namespace,
    jobId,
    jobCreateIndex,
    jobType: job.spec.Type,
    jobModifyIndex: version.createIndex,
    priority: job.spec.Priority,
    trigger,
    status: 'complete',
    description: '',
    nodeId: nodeId ?? null,
    deploymentId: null,
    failures: [],
    blockedEvalId: null,
    waitUntilMs: null,
  };
}

export function amend(draft: Draft, evaluation: Evaluation, patch: Partial<Findings>): void {
  draft.emit({ type: 'EvaluationRecorded', evaluation: { ...findingsSchema.parse(evaluation), ...patch } });
}
