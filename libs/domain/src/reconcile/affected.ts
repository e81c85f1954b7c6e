import { hasEnded, type Allocation } from '../allocation/model.js';
import type { Cause, Trigger } from '../evaluation/model.js';
import { jobKey } from '../job/model.js';
import type { Change, State } from '../state/state.js';
import { isUnfinished } from './evaluations.js';

/** The cause of a look that nothing more telling asked for. */
export const ROUTINE: Cause = { trigger: 'deployment-watcher' };

function causeOf(before: Allocation | undefined, after: Allocation): Cause {
  const onNode = (trigger: Trigger): Cause => ({ trigger, nodeId: after.nodeId });
  if (after.migration && after.migration !== before?.migration) {
    return onNode(after.migration.cause === 'drain' ? 'node-drain' : 'rebalance');
  }
  if (after.preemptedBy !== (before?.preemptedBy ?? null)) return onNode('preemption');
  if (after.status === before?.status) return ROUTINE;
  if (after.status === 'lost' || after.status === 'unknown') return onNode('node-update');
  if (before?.status === 'unknown') return onNode('reconnect');
  return after.status === 'failed' ? { trigger: 'alloc-failure' } : ROUTINE;
}

/** The jobs that a commit's changes may have given work to, by key. Marking too many only costs time. */
export function affectedJobs(state: State, changes: readonly Change[]): Map<string, Cause> {
  const affected = new Map<string, Cause>();
  const mark = (key: string, cause: Cause): void => {
    if ((affected.get(key) ?? ROUTINE) === ROUTINE) affected.set(key, cause);
  };
  let roomChanged = false;
  let changedNodeId: string | undefined;
  for (const { table, key, before, after } of changes) {
    if (table === 'nodes') {
      changedNodeId = key;
      // A replacement may have been waiting for this node to stop a lost copy.
      const returned = before?.status === 'down' && after?.status !== 'down';
      // Only a registration replaces these, and an outdated copy may then suit its node after all.
      const redescribed = before?.attributes !== after?.attributes;
      for (const alloc of returned || redescribed ? state.allocationsByNode.get(key) : []) mark(jobKey(alloc), ROUTINE);
    } else if (table === 'jobs') mark(key, ROUTINE);
    else if (table === 'scheduler') roomChanged = true;
    else if (table === 'deployments' && after) mark(jobKey(after), ROUTINE);
    else if (table === 'evaluations' && after && isUnfinished(after)) mark(jobKey(after), ROUTINE);
    else if (table === 'allocations' && after) {
      mark(jobKey(after), causeOf(before, after));
      // A new version may have a priority that is low enough to preempt.
      roomChanged ||= !before || hasEnded(before) !== hasEnded(after) || before.jobVersion !== after.jobVersion;
    }
  }
  if (changedNodeId !== undefined) {
    for (const key of state.systemVersionsByJob.names()) mark(key, { trigger: 'node-update', nodeId: changedNodeId });
  }
  if (roomChanged || changedNodeId !== undefined) {
    for (const key of state.blockedEvaluationsByJob.names()) mark(key, { trigger: 'queued-allocs' });
  }
  return affected;
}

/** For a new writer, which cannot know what the last one had yet to look at. */
export function allJobKeys(state: State): string[] {
  return state.versionsByJob.names();
}
