import type { Allocation } from '../allocation/model.js';
import { Budget, DOWN, gradeOf } from '../budget/budget.js';
import { isOutdated, type Group } from '../group/group.js';
import { lastIn, reachable, unsettled, type Slot } from '../group/slots.js';
import { surgeOf } from '../jobspec/index.js';
import type { Pass } from './pass.js';

export function holdsCanary(group: Group, slot: Slot): boolean {
  const last = lastIn(slot);
  return last?.stop === null && last.canary && last.deploymentId === group.deploymentId;
}

/** How many more of a system job's slots are to hold a canary. */
export function systemCanariesOwed(group: Group, slots: readonly Slot[]): number {
  if (group.job.Type !== 'system' || group.phase !== 'canary' || !group.goal) return 0;
  return group.goal.desiredCanaries - slots.filter((slot) => slot.wanted && holdsCanary(group, slot)).length;
}

function quotaOf(group: Group, slots: readonly Slot[]): number {
  if (group.phase === 'advancing') return Infinity;
  const empty = slots.filter((slot) => slot.wanted && slot.live.length === 0 && !holdsCanary(group, slot));
  return systemCanariesOwed(group, slots) - empty.length;
}

/** Sick copies first, since they cost nothing. */
function nextToReplace(group: Group, slots: readonly Slot[]): { slot: Slot; alloc: Allocation }[] {
  return slots
    .flatMap((slot) => {
      const [alloc, other] = slot.wanted && !slot.extra ? reachable(slot) : [];
      return alloc && !other && !alloc.migration && isOutdated(group, alloc) ? [{ slot, alloc }] : [];
    })
    .sort((a, b) => gradeOf(group, a.alloc) - gradeOf(group, b.alloc));
}

/**
 * Stops as many outdated copies as the budget allows. Returns the slots that get their replacement first instead.
 */
export function rollOutNewVersion(pass: Pass, group: Group): Set<Slot['key']> {
  const surging = new Set<string>();
  const slots = pass.slots(group);
  const outdated = nextToReplace(group, slots);
  if (outdated.length === 0) return surging;

  const budget = new Budget(group, slots);
  const maxParallel = group.spec.Update?.MaxParallel || Infinity;
  const maxSurge = surgeOf(group.spec).update;
  let quota = quotaOf(group, slots);
  for (const { slot, alloc } of outdated) {
    if (quota <= 0) break;
    const serving = gradeOf(group, alloc) !== DOWN;
    if (serving && group.phase === 'advancing' && unsettled(slot)) {
      // Its replacement ran beside it and failed. It stays while that is retried.
      surging.add(slot.key);
    } else if (serving && maxSurge > 0) {
      if (!budget.maySurge(alloc, maxSurge)) continue;
      budget.noteSurge(alloc);
      surging.add(slot.key);
    } else if (budget.mayStop(alloc, maxParallel)) {
      budget.noteStop(alloc);
      pass.stop(alloc, 'updating');
      quota -= 1;
    }
  }
  return surging;
}
