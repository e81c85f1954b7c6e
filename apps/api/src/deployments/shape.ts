import type { Entry } from '#libs/projections';
import { keyed, nanoseconds, rfc3339, stampsOf, type Wire } from '../wire/values.js';

export function deploymentShape({ row, derived }: Entry<'deployments'>): Wire {
  return {
    ID: row.id,
    Namespace: row.namespace,
    JobID: row.jobId,
    JobVersion: row.jobVersion,
    JobModifyIndex: row.jobModifyIndex,
    JobSpecModifyIndex: row.jobModifyIndex,
    JobCreateIndex: row.jobCreateIndex,
    EvalPriority: row.priority ?? 0,
    IsMultiregion: false,
    Status: row.status,
    StatusDescription: derived.description,
    TaskGroups: keyed(
      derived.groups,
      ({ group }) => group,
      (group) => ({
        AutoRevert: group.autoRevert,
        AutoPromote: group.autoPromote,
        Promoted: group.promoted,
        DesiredTotal: group.desiredTotal,
        DesiredCanaries: group.desiredCanaries,
        PlacedCanaries: group.canaryIds,
        PlacedAllocs: group.placed,
        HealthyAllocs: group.healthy,
        UnhealthyAllocs: group.unhealthy,
        ProgressDeadline: nanoseconds(group.progressDeadlineMs),
        RequireProgressBy: rfc3339(group.requireProgressByMs),
      }),
    ),
    ...stampsOf(row),
  };
}
