import { isLive, type Allocation } from '../allocation/model.js';
import { currentVersion } from '../job/lookup.js';
import type { Job } from '../job/model.js';
import { allocationsOfJob } from '../job/summary.js';
import type { State } from '../state/state.js';
import type { GroupChanges, PlacementFailure } from './model.js';

function noChanges(group: string): GroupChanges {
  return {
    group,
    place: 0,
    stop: 0,
    migrate: 0,
    ignore: 0,
    inPlaceUpdate: 0,
    destructiveUpdate: 0,
    canary: 0,
    preemptions: 0,
  };
}

function kindOfStart(state: State, alloc: Allocation): 'canary' | 'migrate' | 'destructiveUpdate' | 'place' {
  const previous = state.allocations.get(alloc.previousId);
  if (alloc.canary) return 'canary';
  if (previous?.migration) return 'migrate';
  return previous && (isLive(previous) || previous.stop?.reason === 'updating') ? 'destructiveUpdate' : 'place';
}

/** What an evaluation that began in commit `since` has done to each group. What fits nowhere counts as `place`. */
export function changesMade(
  state: State,
  job: Job,
  { evalId, since, failures }: { evalId: string; since: number; failures: readonly PlacementFailure[] },
): GroupChanges[] {
  const groups = new Map(currentVersion(state, job).job.spec.TaskGroups.map(({ Name }) => [Name, noChanges(Name)]));
  const changesOf = (group: string): GroupChanges => {
    let changes = groups.get(group);
    if (!changes) groups.set(group, (changes = noChanges(group)));
    return changes;
  };
  for (const alloc of allocationsOfJob(state, job)) {
    if (alloc.createIndex >= since) {
      const changes = changesOf(alloc.group);
      changes[kindOfStart(state, alloc)] += 1;
      changes.preemptions += alloc.preempts.length;
    } else if ((state.allocations.get(alloc.nextId)?.createIndex ?? 0) < since) {
      if (isLive(alloc)) changesOf(alloc.group)[alloc.evalId === evalId ? 'inPlaceUpdate' : 'ignore'] += 1;
      else if (alloc.stop && alloc.stop.index >= since) changesOf(alloc.group).stop += 1;
    }
  }
  for (const { group, unplaced } of failures) changesOf(group).place += unplaced;
  return [...groups.values()].sort((a, b) => (a.group < b.group ? -1 : 1));
}
