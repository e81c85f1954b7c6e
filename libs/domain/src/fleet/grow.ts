import { cancelDrain } from '../drain/set.js';
import type { Draft } from '../state/draft.js';
import { newestFirst } from '../state/order.js';
import type { State } from '../state/state.js';
import { backoffMs } from './backoff.js';
import { isOnItsWayOut, type Member } from './model.js';
import { fleetOf, shapeOf, type ManagedPool } from './pools.js';
import { hasShapeOf, isDead, rosterOf, type Roster } from './roster.js';

/** From the provider's answer to the agent's registration: time for a machine to boot and install. */
const JOIN_TIMEOUT_MS = 15 * 60_000;

/** Outdated members are replaced one by one, so the pool may then be one over its size. */
export function sizeFor({ pool, outdated }: Roster): number {
  return pool.replicas + Number(outdated.length > 0 && pool.replicas > 0);
}

/** The pool's latest members, under this spec, as far back as none of them ever registered. */
export function failedJoins(state: State, pool: ManagedPool): Member[] {
  const since = fleetOf(state)?.appliedIndex ?? 0;
  const settled = [...state.membersByPool.get(pool.name), ...state.formerMembersByPool.get(pool.name)]
    .filter(({ createIndex, nodeId, abandoned }) => createIndex >= since && (nodeId !== null || abandoned !== null))
    .sort(newestFirst);
  const joined = settled.findIndex(({ abandoned }) => abandoned === null);
  return joined < 0 ? settled : settled.slice(0, joined);
}

function mayAddAtMs(state: State, pool: ManagedPool): number {
  const failed = failedJoins(state, pool);
  return failed.reduce((atMs, { abandoned }) => Math.max(atMs, (abandoned?.timeMs ?? 0) + backoffMs(failed.length)), 0);
}

function abandonOverdue(draft: Draft, { all }: Roster): void {
  for (const { id, phase, created, abandoned } of all) {
    if (phase !== 'joining' || abandoned || !created || draft.dueAt(created.timeMs + JOIN_TIMEOUT_MS) > draft.nowMs)
      continue;
    const reason = `it did not register within ${JOIN_TIMEOUT_MS / 60_000} minutes`;
    draft.emit({ type: 'MemberAbandoned', memberId: id, reason });
  }
}

/** A pool that is wanted after all keeps the member that it was losing, unless that is already being released. */
function recall(draft: Draft, { pool, all, serving }: Roster): void {
  const member = all.find(({ phase }) => phase === 'draining');
  if (!member?.nodeId || serving.length >= pool.replicas) return;
  if (isDead(draft.state, member) || !hasShapeOf(pool, member)) return;
  draft.emit({ type: 'MemberRecalled', memberId: member.id });
  cancelDrain(draft, member.nodeId, true, {});
}

/** Dead members wait for their replacements. If those die too, machines must not pile up. */
export function roomIn({ pool, all }: Roster): number {
  return 2 * pool.replicas + 1 - all.length;
}

function add(draft: Draft, roster: Roster): void {
  const { pool, all, serving, outdated } = roster;
  // The next replacement is made only when the member that the last one replaced has gone.
  const size = all.some(isOnItsWayOut) ? pool.replicas : sizeFor(roster);
  const missing = Math.min(size - serving.length, pool.replicas - (serving.length - outdated.length), roomIn(roster));
  if (missing <= 0 || mayAddAtMs(draft.state, pool) > draft.nowMs) return;
  for (let added = 0; added < missing && !draft.full; added++) {
    draft.emit({ type: 'MemberRequested', memberId: draft.newId(), pool: pool.name, shape: shapeOf(pool) });
  }
}

export function grow(draft: Draft, pool: ManagedPool): void {
  for (const step of [abandonOverdue, recall, add]) step(draft, rosterOf(draft.state, pool));
}
