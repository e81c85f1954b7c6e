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

function entryOf(slot: Slot): Entry {
  const copies = reachable(slot);
  const copy = copies[0];
  return { copies, surging: copy !== undefined && Boolean(copies[1] ?? unsettled(slot) ?? copy.migration?.surge) };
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
  readonly wanted: number = 0;
  /** Made only for the slots that are asked about. */
  private readonly entries = new Map<string, Entry>();
  private byKey: Map<string, Slot> | undefined;

  constructor(
    private readonly group: Group,
    private readonly slots: readonly Slot[] = slotsOf(group),
  ) {
    for (const slot of slots) {
      if (!isBudgeted(slot)) continue;
      this.wanted += 1;
      if (slot.steadyAt === null) this.count(entryOf(slot), 1);
    }
  }

  /** Taking a copy is free if that leaves its slot no worse off, so a sick copy never blocks its own cure. */
  isFree(alloc: Allocation): boolean {
    const entry = this.entryFor(alloc);
    return !entry || this.best(entry.copies, alloc) >= gradeOf(this.group, alloc);
  }

  mayStop(alloc: Allocation, maxParallel: number): boolean {
    if (this.isFree(alloc)) return true;
    // An unproven copy is counted as unavailable already, but it does answer, so not all of them go at once.
    return (gradeOf(this.group, alloc) === AVAILABLE ? this.unavailable : this.dark) < maxParallel;
  }

  maySurge(alloc: Allocation, maxSurge: number): boolean {
    return this.entryFor(alloc)?.surging === true || this.surging < maxSurge;
  }

  noteStop(alloc: Allocation): void {
    this.change(alloc, (entry) => (entry.copies = entry.copies.filter(({ id }) => id !== alloc.id)));
  }

  noteSurge(alloc: Allocation): void {
    this.change(alloc, (entry) => (entry.surging = true));
  }

  private entryFor(alloc: Allocation): Entry | undefined {
    const key = slotKey(alloc);
    const known = this.entries.get(key);
    if (known) return known;
    const indexed = this.slots[alloc.slot];
    const slot =
      indexed?.key === key ? indexed : (this.byKey ??= new Map(this.slots.map((each) => [each.key, each]))).get(key);
    if (!slot || !isBudgeted(slot)) return undefined;
    const entry = entryOf(slot);
    this.entries.set(key, entry);
    return entry;
  }

  private change(alloc: Allocation, edit: (entry: Entry) => unknown): void {
    const entry = this.entryFor(alloc);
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
