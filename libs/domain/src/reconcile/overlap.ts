import { isLive, type Allocation, type StopReason } from '../allocation/model.js';
import { AVAILABLE, DOWN, gradeOf } from '../budget/budget.js';
import { isOutdated, type Group } from '../group/group.js';
import { reachable, unsettled, type Slot } from '../group/slots.js';
import { versionOf } from '../job/lookup.js';
import { needsReplacement, type JobSpec } from '../jobspec/index.js';
import { oldestFirst } from '../state/order.js';
import type { Pass } from './pass.js';

/** It is to be replaced, whether or not that has begun. */
export function isLeaving(group: Group, alloc: Allocation): boolean {
  return alloc.migration !== null || (group.phase === 'advancing' && isOutdated(group, alloc));
}

function runningSinceMs({ tasks }: Allocation): number {
  return Math.max(...tasks.map((task) => task.lastRestartMs ?? task.startedAtMs ?? Infinity), 0) || Infinity;
}

/** Below zero if `a` is the one to keep after a reconnect; zero if the policy has no view. */
function byReconnectPolicy({ spec }: Group, a: Allocation, b: Allocation): number {
  if (!a.reconnected && !b.reconnected) return 0;
  switch (spec.Disconnect?.Reconcile) {
    case 'keep_original':
      return oldestFirst(a, b);
    case 'keep_replacement':
      return oldestFirst(b, a);
    case 'longest_running':
      return runningSinceMs(a) - runningSinceMs(b) || 0;
    default:
      return 0;
  }
}

function bestFirst(group: Group, copies: readonly Allocation[]): Allocation[] {
  const sick = (alloc: Allocation): number => Number(alloc.proven ? !alloc.serving : alloc.health?.healthy === false);
  const behind = (alloc: Allocation): number => Number(group.phase !== 'failed' && isOutdated(group, alloc));
  return copies.toSorted(
    (a, b) =>
      sick(a) - sick(b) ||
      behind(a) - behind(b) ||
      byReconnectPolicy(group, a, b) ||
      gradeOf(group, b) - gradeOf(group, a) ||
      oldestFirst(a, b),
  );
}

/** A promoted canary is found under its real tags only once its node has reported them. */
function isDiscoverable({ services }: Allocation): boolean {
  return services.every(({ passing, asCanary }) => passing && !asCanary);
}

/** Checked at the stop itself: a replacement that was healthy a moment ago may not be now. */
function takesOver(group: Group, keeper: Allocation, other: Allocation): boolean {
  if (gradeOf(group, other) === DOWN) return true;
  return gradeOf(group, keeper) === AVAILABLE && (isDiscoverable(keeper) || !isDiscoverable(other));
}

function reasonToStop(group: Group, alloc: Allocation, slot: Slot): StopReason {
  if (alloc.migration) return 'migrating';
  if (isLeaving(group, alloc)) return 'updating';
  return slot.live.some(({ reconnected }) => reconnected) ? 'reconnected' : 'not-needed';
}

/** It was to bring in tasks that are not going ahead after all, and an older copy still serves in its slot. */
function isAbandoned(group: Group, alloc: Allocation, copies: readonly Allocation[]): boolean {
  if ((group.phase !== 'failed' && group.phase !== 'canary') || (alloc.proven && isLive(alloc))) return false;
  const jobOf = (copy: Allocation): JobSpec => versionOf(group.state, copy).job.spec;
  return copies.some(
    (older) =>
      older.jobVersion < alloc.jobVersion &&
      gradeOf(group, older) !== DOWN &&
      needsReplacement(jobOf(older), jobOf(alloc), alloc.group),
  );
}

function surplusIn(group: Group, copies: readonly Allocation[]): Allocation[] {
  const staying = bestFirst(
    group,
    copies.filter((alloc) => !isLeaving(group, alloc)),
  );
  // One leaving copy is enough to hold the slot until its replacement is ready.
  const [holder, ...spare] = copies
    .filter((alloc) => isLeaving(group, alloc))
    .sort((a, b) => gradeOf(group, b) - gradeOf(group, a) || oldestFirst(a, b));
  const ranked = holder ? [...staying, holder] : staying;
  return [
    ...spare,
    ...ranked.filter((other, rank) => staying.slice(0, rank).some((keeper) => takesOver(group, keeper, other))),
  ];
}

/** Ends the overlaps that surge, promotion and a reconnect make, each as soon as one copy can do alone. */
export function settleOverlaps(pass: Pass, group: Group): void {
  for (const slot of pass.restlessSlots(group)) {
    const copies = reachable(slot);
    if (!slot.wanted || copies.length === 0) continue;
    if (copies.length > 1) {
      const abandoned = copies.filter((alloc) => isAbandoned(group, alloc, copies));
      for (const alloc of abandoned) pass.stop(alloc, 'not-needed');
      const rest = copies.filter((alloc) => !abandoned.includes(alloc));
      for (const alloc of surplusIn(group, rest)) pass.stop(alloc, reasonToStop(group, alloc, slot));
    }
    // A replacement that failed is not retried once the copy that it was to replace is staying.
    const failed = unsettled(slot);
    if (failed && (copies.some((alloc) => !isLeaving(group, alloc)) || isAbandoned(group, failed, copies)))
      pass.stop(failed, 'not-needed');
  }
}
