import { isLive, type Allocation } from '../allocation/model.js';
import { awaitsPromotion } from '../deployment/model.js';
import { groupKey } from '../job/model.js';
import { runsOnEveryNode } from '../jobspec/index.js';
import { unmetBy } from '../placement/feasibility.js';
import { newestFirst } from '../state/order.js';
import { allocationsOf, type Group } from './group.js';

/** A place for one copy: a name index, a node of a system job, or one of a service's extra places for canaries. */
export interface Slot {
  readonly key: string;
  readonly index: number;
  /** The node that a system job's slot stands for. */
  readonly nodeId: string | null;
  /** A canary's place, beside the regular slot of the same index. */
  readonly extra: boolean;
  /** Whether it should hold a copy. */
  readonly wanted: boolean;
  /** All that it has held, newest first. */
  readonly history: readonly Allocation[];
  /** Those that are wanted running and have not ended, newest first. */
  readonly live: readonly Allocation[];
  /** The version of its one copy, if that is available and staying, and nothing else here needs deciding. */
  readonly steadyAt: number | null;
}

interface Filling extends Slot {
  history: Allocation[];
  live: Allocation[];
  steadyAt: number | null;
}

/** A system job's canary takes the old copy's place. Only a service's runs beside it. */
export function isExtra(alloc: Allocation): boolean {
  return alloc.canary && alloc.jobType === 'service';
}

function extraKey(deploymentId: string | null, index: number): string {
  return `${deploymentId}/${index}`;
}

export function slotKey(alloc: Allocation): string {
  if (runsOnEveryNode(alloc.jobType)) return alloc.nodeId;
  return isExtra(alloc) ? extraKey(alloc.deploymentId, alloc.slot) : String(alloc.slot);
}

function emptySlot(key: string, index: number, nodeId: string | null, extra: boolean, wanted: boolean): Filling {
  return { key, index, nodeId, extra, wanted, history: [], live: [], steadyAt: null };
}

function canariesWanted({ goal, deploymentId }: Group): number {
  return deploymentId !== null && goal && awaitsPromotion(goal) ? goal.desiredCanaries : 0;
}

function wantedSlots(group: Group): Filling[] {
  const { state, job, spec, deploymentId } = group;
  if (runsOnEveryNode(job.Type)) {
    const open = spec.Count === 0 ? [] : state.capacities.openTo(job);
    return open
      .filter(({ node }) => unmetBy(node, job, spec) === null)
      .map(({ node }) => emptySlot(node.id, 0, node.id, false, true));
  }
  const slots: Filling[] = [];
  for (let index = 0; index < spec.Count; index++) slots.push(emptySlot(String(index), index, null, false, true));
  const canaries = canariesWanted(group);
  for (let index = 0; index < canaries; index++)
    slots.push(emptySlot(extraKey(deploymentId, index), index, null, true, true));
  return slots;
}

function hold(slot: Filling, alloc: Allocation): void {
  // A first `push` would make room for seventeen.
  if (slot.history.length === 0) slot.history = [alloc];
  else slot.history.push(alloc);
  if (!isLive(alloc)) return;
  if (slot.live.length === 0) slot.live = [alloc];
  else slot.live.push(alloc);
}

function noteIfSteady(slot: Filling): void {
  const copy = slot.wanted && !slot.extra && slot.live.length === 1 ? slot.live[0] : undefined;
  if (copy?.status !== 'running' || !copy.serving || !copy.proven || copy.health?.healthy === false) return;
  if (copy.migration === null && !unsettled(slot)) slot.steadyAt = copy.jobVersion;
}

function sortIntoSlots(group: Group): Slot[] {
  const slots = wantedSlots(group);
  // Every pass comes through here, so the usual copy finds its slot by position, with no key and no sorting.
  const indexed = runsOnEveryNode(group.job.Type) ? 0 : group.spec.Count;
  const others: Allocation[] = [];
  for (const alloc of allocationsOf(group)) {
    const slot = alloc.slot < indexed && !isExtra(alloc) ? slots[alloc.slot] : undefined;
    if (slot) hold(slot, alloc);
    else others.push(alloc);
  }
  for (const { history, live } of slots) {
    if (history.length > 1) history.sort(newestFirst);
    if (live.length > 1) live.sort(newestFirst);
  }
  const byKey = new Map(slots.slice(indexed).map((slot) => [slot.key, slot]));
  for (const alloc of others.sort(newestFirst)) {
    const key = slotKey(alloc);
    let slot = byKey.get(key);
    if (!slot) {
      slot = emptySlot(key, alloc.slot, runsOnEveryNode(alloc.jobType) ? alloc.nodeId : null, isExtra(alloc), false);
      byKey.set(key, slot);
      slots.push(slot);
    }
    hold(slot, alloc);
  }
  slots.forEach(noteIfSteady);
  return slots;
}

interface Sorted {
  readonly allocs: readonly Allocation[];
  readonly count: number;
  readonly deploymentId: string | null;
  readonly canaries: number;
  readonly slots: readonly Slot[];
}

/** The groups that are in use. A drain or a rollout asks for their slots after each change of a copy or two. */
const MAX_REMEMBERED_GROUPS = 256;
const sortedByGroup = new Map<string, Sorted>();

/** Remakes only the slots whose copies differ. Null if one of those is not a regular, wanted slot. */
function resort({ allocs: before, slots, count }: Sorted, after: readonly Allocation[]): Slot[] | null {
  const histories = new Map<number, Allocation[]>();
  const historyOf = ({ slot }: Allocation): Allocation[] => histories.get(slot) ?? slots[slot]?.history.slice() ?? [];
  for (const [rows, others] of [
    [before, after],
    [after, before],
  ] as const) {
    for (let at = 0; at < rows.length; at++) {
      const alloc = rows[at];
      if (!alloc || alloc === others[at]) continue;
      if (alloc.slot >= count || isExtra(alloc)) return null;
      const history = historyOf(alloc);
      if (rows === before) history.splice(history.indexOf(alloc), 1);
      else history.push(alloc);
      histories.set(alloc.slot, history);
    }
  }
  const resorted = slots.slice();
  for (const [index, history] of histories) {
    const slot = emptySlot(String(index), index, null, false, true);
    for (const alloc of history.sort(newestFirst)) hold(slot, alloc);
    noteIfSteady(slot);
    resorted[index] = slot;
  }
  return resorted;
}

/** The wanted slots in order, then any other that has held a copy. */
export function slotsOf(group: Group): readonly Slot[] {
  const { identity, job, spec, deploymentId } = group;
  // These depend on the nodes too.
  if (runsOnEveryNode(job.Type)) return sortIntoSlots(group);
  const [key, allocs, canaries] = [groupKey(identity, spec.Name), allocationsOf(group), canariesWanted(group)];
  const known = sortedByGroup.get(key);
  const wantsTheSame =
    known?.count === spec.Count && known.deploymentId === deploymentId && known.canaries === canaries;
  if (wantsTheSame && known.allocs === allocs) return known.slots;
  const slots = (wantsTheSame && known.allocs.length > 0 && resort(known, allocs)) || sortIntoSlots(group);
  if (!known && sortedByGroup.size >= MAX_REMEMBERED_GROUPS) sortedByGroup.clear();
  sortedByGroup.set(key, { allocs, count: spec.Count, deploymentId, canaries, slots });
  return slots;
}

const isInTouch = (alloc: Allocation): boolean => alloc.status !== 'unknown';

/** The live copies whose nodes are in touch. */
export function reachable({ live }: Slot): readonly Allocation[] {
  return live.every(isInTouch) ? live : live.filter(isInTouch);
}

/** A copy that ended by itself, and that nothing has been decided about yet. */
export function unsettled({ history }: Slot): Allocation | undefined {
  return history.find((alloc) => alloc.stop === null && !isLive(alloc));
}

/** The copy that the next one in this slot would follow. */
export function lastIn(slot: Slot): Allocation | undefined {
  const stoppedAt = (alloc: Allocation): number => alloc.stop?.index ?? 0;
  return unsettled(slot) ?? slot.live[0] ?? slot.history.toSorted((a, b) => stoppedAt(b) - stoppedAt(a))[0];
}
