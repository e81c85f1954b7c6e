import { hasEnded } from '../allocation/model.js';
import { sameJson } from '../jobspec/compare.js';
import type { Node } from '../node/model.js';
import { newestFirst, oldestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import { isOnItsWayOut, type Member } from './model.js';
import { managedPools, shapeOf, type ManagedPool } from './pools.js';

/** A pool's members, by what each is good for. */
export interface Roster {
  readonly pool: ManagedPool;
  /** Oldest first. */
  readonly all: Member[];
  /** Those that count towards the pool's size, in the order in which they would leave. */
  readonly serving: Member[];
  /** Those of `serving` that have an earlier shape. */
  readonly outdated: Member[];
  /** Dead ones, and those that were not made in time to be of use. */
  readonly useless: Member[];
  /** How many of `serving` have a ready node. */
  readonly ready: number;
}

export function nodeOf(state: State, { nodeId }: Member): Node | undefined {
  return state.nodes.get(nodeId);
}

export function isReady(state: State, member: Member): boolean {
  return nodeOf(state, member)?.status === 'ready';
}

export function isDead(state: State, member: Member): boolean {
  return member.abandoned !== null || (member.nodeId !== null && (nodeOf(state, member)?.status ?? 'down') === 'down');
}

export function hasShapeOf(pool: ManagedPool, member: Member): boolean {
  return sameJson(member.shape, shapeOf(pool));
}

export function rosterOf(state: State, pool: ManagedPool): Roster {
  const all = state.membersByPool.get(pool.name).sort(oldestFirst);
  const staying = all.filter((member) => !isOnItsWayOut(member));
  const isUseless = (member: Member): boolean =>
    isDead(state, member) || (member.nodeId === null && !hasShapeOf(pool, member));
  const serving = staying
    .filter((member) => !isUseless(member))
    .map((member) => ({
      member,
      current: Number(hasShapeOf(pool, member)),
      ready: Number(isReady(state, member)),
      load: state.allocationsByNode.get(member.nodeId ?? '').filter((alloc) => !hasEnded(alloc)).length,
    }))
    .sort((a, b) => a.current - b.current || a.ready - b.ready || a.load - b.load || newestFirst(a.member, b.member));
  return {
    pool,
    all,
    serving: serving.map(({ member }) => member),
    outdated: serving.filter(({ current }) => !current).map(({ member }) => member),
    useless: staying.filter(isUseless),
    ready: serving.filter(({ ready }) => ready).length,
  };
}

export function rostersOf(state: State): Roster[] {
  return managedPools(state).map((pool) => rosterOf(state, pool));
}

/** The serving members that will have gone once the pool matches its spec. */
export function outgoingOf({ pool, serving, outdated }: Roster): Member[] {
  return serving.slice(0, Math.max(outdated.length, serving.length - pool.replicas));
}

/** Placement avoids these where it can, so that work moves only once. */
export function outgoingNodeIds(state: State): Set<string> {
  return new Set(rostersOf(state).flatMap((roster) => outgoingOf(roster).flatMap(({ nodeId }) => nodeId ?? [])));
}
