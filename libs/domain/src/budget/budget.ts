import { isLive, type Allocation } from '../allocation/model.js';
import type { Group } from '../group/group.js';
import { reachable, slotKey, slotsOf, unsettled, type Slot } from '../group/slots.js';

export const DOWN = 0;
/** It answers, but has yet to be judged healthy. */
export const UNPROVEN = 1;
export const AVAILABLE = 2;
export type Grade = typeof DOWN | typeof UNPROVEN | typeof AVAILABLE;

/** How much a copy can be relied on now. One that is leaving with surge still serves until it is stopped. */
export function gradeOf(group: Pick<Group, 'deploymentId'>, alloc: Allocation): Grade {
  if (!isLive(alloc) || alloc.status !== 'running' || !alloc.serving || alloc.migration?.surge === false) return DOWN;
  const rejected =
    alloc.health?.healthy === false && alloc.deploymentId !== null && alloc.deploymentId === group.deploymentId;
  return alloc.proven && !rejected ? AVAILABLE : UNPROVEN;
}

/** Canaries that await promotion are outside the budget, and so is a node that has never had room for a system job. */
function isBudgeted({ wanted, extra, nodeId, history }: Slot): boolean {
  return wanted && !extra && (nodeId === null || history.length > 0);
}

interface Entry {
  copies: readonly Allocation[];
  surging: boolean;
}

/**
 * How many of a group's wanted copies are missing, whatever the cause. Drains, rolling updates and rebalances each
 * hold their own limit against it. It is derived from the allocations; nothing stores it.
 */
export class Budget {
  /** Slots with no available copy. */
  unavailable = 0;
  /** Slots in which a replacement is on its way beside the copy that still serves. */
  surging = 0;
  /** Slots with no copy that answers at all. */
  private dark = 0;
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly group: Group,
    slots: readonly Slot[] = slotsOf(group),
  ) {
    for (const slot of slots.filter(isBudgeted)) {
      const copies = reachable(slot);
      const [copy, other] = copies;
      const surging = copy !== undefined && Boolean(other ?? unsettled(slot) ?? copy.migration?.surge);
      const entry = { copies, surging };
      this.entries.set(slot.key, entry);
      this.count(entry, 1);
    }
  }

  get wanted(): number {
    return this.entries.size;
  }

  /** Taking a copy is free if that leaves its slot no worse off, so a sick copy never blocks its own cure. */
  isFree(alloc: Allocation): boolean {
    const entry = this.entries.get(slotKey(alloc));
    return !entry || this.best(entry.copies, alloc) >= gradeOf(this.group, alloc);
  }

  mayStop(alloc: Allocation, maxParallel: number): boolean {
    if (this.isFree(alloc)) return true;
    // An unproven copy is counted as unavailable already, but it does answer, so not all of them go at once.
    return (gradeOf(this.group, alloc) === AVAILABLE ? this.unavailable : this.dark) < maxParallel;
  }

  maySurge(alloc: Allocation, maxSurge: number): boolean {
    return this.entries.get(slotKey(alloc))?.surging === true || this.surging < maxSurge;
  }

  noteStop(alloc: Allocation): void {
    this.change(alloc, (entry) => (entry.copies = entry.copies.filter(({ id }) => id !== alloc.id)));
  }

  noteSurge(alloc: Allocation): void {
    this.change(alloc, (entry) => (entry.surging = true));
  }

  private change(alloc: Allocation, edit: (entry: Entry) => unknown): void {
    const entry = this.entries.get(slotKey(alloc));
    if (!entry) return;
    this.count(entry, -1);
    edit(entry);
    this.count(entry, 1);
  }

  private count({ copies, surging }: Entry, step: 1 | -1): void {
    const best = this.best(copies);
    if (best < AVAILABLE) this.unavailable += step;
    if (best === DOWN) this.dark += step;
    if (surging) this.surging += step;
  }

  private best(copies: readonly Allocation[], without?: Allocation): number {
    let best: number = DOWN;
    for (const copy of copies) if (copy.id !== without?.id) best = Math.max(best, gradeOf(this.group, copy));
    return best;
  }
}
