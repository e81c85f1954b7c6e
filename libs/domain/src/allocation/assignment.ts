import { versionOf } from '../job/lookup.js';
import { versionKey } from '../job/model.js';
import { groupOf, nsToMs } from '../jobspec/index.js';
import { z } from 'zod';
import { id, whole } from '../schema/fields.js';
import type { State } from '../state/state.js';
import { isLive, portSchema, type Allocation } from './model.js';

const healthWatch = z.object({
  round: whole,
  /** With `manual`, the node gives no verdict. */
  check: z.enum(['checks', 'task_states', 'manual']),
  minHealthyMs: z.number(),
  /** Counted from when the node first hears of this round. */
  deadlineMs: z.number(),
});
export type HealthWatch = z.infer<typeof healthWatch>;

/** All that a node is told of one allocation. Its job comes apart, once per version. */
export const assignmentSchema = z.object({
  allocId: id,
  jobVersionKey: id,
  group: id,
  slot: whole,
  /** Also `stop` for one that the log holds to have ended, so that it never starts again. */
  desired: z.enum(['run', 'stop']),
  skipShutdownDelay: z.boolean(),
  canary: z.boolean(),
  address: id,
  ports: z.array(portSchema),
  /** Whether its tasks' limit is their `memory_max`, where they have one. */
  oversubscribed: z.boolean(),
  /** The copy whose data it starts with: set for a sticky disk on the same node, and for a migrating one anywhere. */
  diskFrom: z.object({ allocId: id, nodeId: id }).nullable(),
  /** Null for batch work. */
  healthWatch: healthWatch.nullable(),
  /** The last report that the log holds. */
  reportSeq: whole,
});
export type Assignment = z.infer<typeof assignmentSchema>;

/** Null while the allocation waits for an earlier copy to exit: its node does not hear of it yet. */
export function assignmentOf(state: State, alloc: Allocation): Assignment | null {
  if (alloc.waitsFor.length > 0) return null;
  return {
    allocId: alloc.id,
    jobVersionKey: versionKey(alloc, alloc.jobVersion),
    group: alloc.group,
    slot: alloc.slot,
    desired: isLive(alloc) ? 'run' : 'stop',
    skipShutdownDelay: alloc.stop?.skipShutdownDelay ?? false,
    canary: alloc.canary,
    address: alloc.address,
    ports: alloc.ports,
    oversubscribed: alloc.oversubscribed,
    diskFrom: diskSourceOf(state, alloc),
    healthWatch: healthWatchOf(state, alloc),
    reportSeq: alloc.reportSeq,
  };
}

/** Whether a change only records a node's report, and leaves it nothing new to be told. */
export function isEcho(before: Allocation, after: Allocation): boolean {
  return after.reportSeq !== before.reportSeq && isLive(before) === isLive(after) && before.waitsFor.length === 0;
}

export function diskSourceOf(state: State, alloc: Allocation): Assignment['diskFrom'] {
  const disk = groupOf(versionOf(state, alloc).job.spec, alloc.group)?.EphemeralDisk;
  if (!disk?.Sticky) return null;
  let previous = state.allocations.get(alloc.previousId);
  // A copy that was stopped before its node heard of it has no data. The one before it has.
  while (previous?.reportSeq === 0 && previous.previousId) previous = state.allocations.get(previous.previousId);
  // With surge the previous copy still runs, and keeps its data.
  if (!previous || isLive(previous) || !(disk.Migrate || previous.nodeId === alloc.nodeId)) return null;
  return { allocId: previous.id, nodeId: previous.nodeId };
}

/** Whether that copy held the slot at some time before this one. */
export function isPredecessor(state: State, allocId: string, { previousId }: Allocation): boolean {
  let previous = state.allocations.get(previousId);
  while (previous && previous.id !== allocId) previous = state.allocations.get(previous.previousId);
  return previous !== undefined;
}

/** A deployment's copies are judged by the `update` block, and other copies by `migrate`. */
function healthWatchOf(state: State, alloc: Allocation): HealthWatch | null {
  const group = groupOf(versionOf(state, alloc).job.spec, alloc.group);
  const rule = alloc.deploymentId === null ? (group?.Migrate ?? group?.Update) : group?.Update;
  if (!rule) return null;
  return {
    round: alloc.healthRound,
    // Outside an active deployment, no operator is asked for a verdict.
    check:
      rule.HealthCheck === 'manual' && state.deployments.get(alloc.deploymentId)?.outcome !== null
        ? 'checks'
        : rule.HealthCheck,
    minHealthyMs: nsToMs(rule.MinHealthyTime),
    deadlineMs: nsToMs(rule.HealthyDeadline),
  };
}
