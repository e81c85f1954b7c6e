import type { Evaluation, PlacementFailure } from '#libs/domain';
import { keyed, rfc3339, stampsOf, type Wire } from '../wire/values.js';

type Tally = readonly (readonly [string, number])[];

function total(tally: Tally): number {
  return tally.reduce((sum, [, count]) => sum + count, 0);
}

/** Nomad's `FailedTGAllocs`. */
export function failuresShape(failures: readonly PlacementFailure[]): Wire | null {
  if (failures.length === 0) return null;
  return keyed(
    failures,
    ({ group }) => group,
    (failure) => ({
      NodesEvaluated: failure.nodesEvaluated,
      NodesInPool: failure.nodesInPool,
      NodesAvailable: Object.fromEntries(failure.available),
      NodesFiltered: total(failure.filtered),
      ConstraintFiltered: Object.fromEntries(failure.filtered),
      NodesExhausted: total(failure.exhausted),
      DimensionExhausted: Object.fromEntries(failure.exhausted),
      CoalescedFailures: Math.max(failure.unplaced - 1, 0),
    }),
  );
}

export function evaluationShape(evaluation: Evaluation): Wire {
  return {
    ID: evaluation.id,
    Namespace: evaluation.namespace,
    Priority: evaluation.priority,
    Type: evaluation.jobType,
    TriggeredBy: evaluation.trigger,
    JobID: evaluation.jobId,
    JobModifyIndex: evaluation.jobModifyIndex,
    NodeID: evaluation.nodeId ?? '',
    DeploymentID: evaluation.deploymentId ?? '',
    Status: evaluation.status,
    StatusDescription: evaluation.description,
    WaitUntil: rfc3339(evaluation.waitUntilMs),
    NextEval: '',
    PreviousEval: '',
    BlockedEval: evaluation.blockedEvalId ?? '',
    FailedTGAllocs: failuresShape(evaluation.failures),
    QueuedAllocations: keyed(
      evaluation.failures,
      ({ group }) => group,
      ({ unplaced }) => unplaced,
    ),
    ...stampsOf(evaluation),
  };
}
