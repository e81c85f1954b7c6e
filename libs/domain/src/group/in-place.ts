import { isLive, type Allocation } from '../allocation/model.js';
import { versionOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { needsReplacement } from '../jobspec/index.js';
import { DistinctRules } from '../placement/distinct.js';
import { belongsOn } from '../placement/feasibility.js';
import { isOutdated, type Group } from './group.js';
import type { Slot } from './slots.js';

export interface Outdated {
  /** Those that can take the current version without a restart. */
  readonly inPlace: Allocation[];
  readonly toReplace: Allocation[];
}

/** Sorts out the copies in wanted slots that run an earlier version. */
export function outdatedIn(group: Group, slots: readonly Slot[]): Outdated {
  const { state, identity, job, spec } = group;
  const sorted: Outdated = { inPlace: [], toReplace: [] };
  const outdated: Allocation[] = [];
  for (const { wanted, extra, live } of slots) {
    if (wanted && !extra) for (const alloc of live) if (isOutdated(group, alloc)) outdated.push(alloc);
  }
  if (outdated.length === 0) return sorted;

  const distinct = new DistinctRules(job, spec);
  for (const alloc of distinct.isEmpty ? [] : state.allocationsByJob.view(jobKey(identity))) {
    const node = state.nodes.get(alloc.nodeId);
    if (node && isLive(alloc) && !isOutdated(group, alloc) && alloc.status !== 'unknown') distinct.add(alloc, node, 1);
  }
  const sameTasksAs = new Map<number, boolean>();
  for (const alloc of outdated) {
    let sameTasks = sameTasksAs.get(alloc.jobVersion);
    if (sameTasks === undefined) {
      sameTasks = !needsReplacement(versionOf(state, alloc).job.spec, job, spec.Name);
      sameTasksAs.set(alloc.jobVersion, sameTasks);
    }
    const node = sameTasks ? state.nodes.get(alloc.nodeId) : undefined;
    if (node && belongsOn(node, job, spec) && !distinct.brokenBy(node)) {
      // One that is out of reach takes the new version when it returns.
      if (alloc.status === 'unknown') continue;
      distinct.add(alloc, node, 1);
      sorted.inPlace.push(alloc);
    } else {
      sorted.toReplace.push(alloc);
    }
  }
  return sorted;
}
