import { isLive, type Allocation } from '../allocation/model.js';
import { awaitsPromotion } from '../deployment/model.js';
import { runsOnEveryNode } from '../jobspec/index.js';
import { takesWork } from '../node/model.js';
import { nodesFor, unmetBy } from '../placement/feasibility.js';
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
  readonly history: Allocation[];
  /** Those that are wanted running and have not ended, newest first. */
  readonly live: Allocation[];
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

type Place = Pick<Slot, 'key' | 'index' | 'nodeId' | 'extra'>;

function wantedPlaces({ state, job, spec, goal, deploymentId }: Group): Place[] {
  if (runsOnEveryNode(job.Type)) {
    const nodes = spec.Count === 0 ? [] : nodesFor(state, job);
    return nodes
      .filter((node) => takesWork(node) && unmetBy(node, job, spec) === null)
      .map(({ id }) => ({ key: id, index: 0, nodeId: id, extra: false }));
  }
  const places: Place[] = [];
  for (let index = 0; index < spec.Count; index++)
    places.push({ key: String(index), index, nodeId: null, extra: false });
  const canaries = deploymentId !== null && goal && awaitsPromotion(goal) ? goal.desiredCanaries : 0;
  for (let index = 0; index < canaries; index++) {
    places.push({ key: extraKey(deploymentId, index), index, nodeId: null, extra: true });
  }
  return places;
}

/** The wanted slots in order, then any other that has held a copy. */
export function slotsOf(group: Group): Slot[] {
  const slots = new Map<string, Slot>();
  const add = ({ key, index, nodeId, extra }: Place, wanted: boolean): Slot => {
    const slot = { key, index, nodeId, extra, wanted, history: [], live: [] };
    slots.set(key, slot);
    return slot;
  };
  for (const place of wantedPlaces(group)) add(place, true);
  for (const alloc of allocationsOf(group).sort(newestFirst)) {
    const key = slotKey(alloc);
    const nodeId = runsOnEveryNode(alloc.jobType) ? alloc.nodeId : null;
    const slot = slots.get(key) ?? add({ key, index: alloc.slot, nodeId, extra: isExtra(alloc) }, false);
    slot.history.push(alloc);
    if (isLive(alloc)) slot.live.push(alloc);
  }
  return [...slots.values()];
}

/** The live copies whose nodes are in touch. */
export function reachable({ live }: Slot): Allocation[] {
  return live.filter((alloc) => alloc.status !== 'unknown');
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
