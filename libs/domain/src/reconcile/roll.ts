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
  const next: { slot: Slot; alloc: Allocation }[] = [];
  for (const slot of slots) {
    const copies = reachable(slot);
    const alloc = slot.wanted && !slot.extra && copies.length === 1 ? copies[0] : undefined;
    if (alloc && !alloc.migration && isOutdated(group, alloc)) next.push({ slot, alloc });
  }
  return next.sort((a, b) => gradeOf(group, a.alloc) - gradeOf(group, b.alloc));
}

/** The slots whose copy is to be replaced now, and whether it stops first or runs on beside its replacement. */
export type Turns = ReadonlyMap<Slot['key'], 'stop-first' | 'surge'>;

/**
 * Gives as many outdated copies their turn as the budget allows. One that still serves is stopped only when its
 * replacement is placed, so a version that fits nowhere takes nothing down.
 */
export function rollOutNewVersion(pass: Pass, group: Group): Turns {
  const turns = new Map<string, 'stop-first' | 'surge'>();
  const slots = pass.slots(group);
  const outdated = nextToReplace(group, pass.restlessSlots(group));
  if (outdated.length === 0) return turns;

  const budget = new Budget(group, slots);
  const maxParallel = group.spec.Update?.MaxParallel || Infinity;
  const maxSurge = surgeOf(group.spec).update;
  let quota = quotaOf(group, slots);
  for (const { slot, alloc } of outdated) {
    if (quota <= 0) break;
    const serving = gradeOf(group, alloc) !== DOWN;
    if (serving && group.phase === 'advancing' && unsettled(slot)) {
      // Its replacement ran beside it and failed. It stays while that is retried.
      turns.set(slot.key, 'surge');
    } else if (serving && maxSurge > 0) {
      if (!budget.maySurge(alloc, maxSurge)) continue;
      budget.noteSurge(alloc);
      turns.set(slot.key, 'surge');
    } else if (budget.mayStop(alloc, maxParallel)) {
      budget.noteStop(alloc);
      if (serving) turns.set(slot.key, 'stop-first');
      else pass.stop(alloc, 'updating');
      quota -= 1;
    }
  }
  return turns;
}
