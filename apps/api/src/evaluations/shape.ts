import type { Evaluation, GroupChanges } from '#libs/domain';
import { keyed, rfc3339, stampsOf, type Wire } from '../wire/values.js';
import { failuresShape } from './metrics-shape.js';

/** Nomad's `DesiredTGUpdates`. A copy that is rescheduled, or replaces one out of reach, counts under `Place`. */
export function changesShape(groups: readonly GroupChanges[]): Wire {
  return keyed(
    groups,
    ({ group }) => group,
    (changes) => ({
      Place: changes.place,
      Stop: changes.stop,
      Migrate: changes.migrate,
      Ignore: changes.ignore,
      InPlaceUpdate: changes.inPlaceUpdate,
      DestructiveUpdate: changes.destructiveUpdate,
      Canary: changes.canary,
      Preemptions: changes.preemptions,
      Disconnect: 0,
      Reconnect: 0,
      RescheduleNow: 0,
      RescheduleLater: 0,
    }),
  );
}

function queuedShape({ changes = [], failures }: Evaluation): Wire {
  return keyed(
    [...changes.map(({ group }) => ({ group, unplaced: 0 })), ...failures],
    ({ group }) => group,
    ({ unplaced }) => unplaced,
  );
}

export function evaluationShape(evaluation: Evaluation): Wire {
  const { changes } = evaluation;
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
    QueuedAllocations: queuedShape(evaluation),
    PlanAnnotations: changes ? { DesiredTGUpdates: changesShape(changes), PreemptedAllocs: null } : null,
    SnapshotIndex: evaluation.createIndex,
    ...stampsOf(evaluation),
  };
}
