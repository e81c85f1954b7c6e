import { setDrain } from '../drain/set.js';
import type { Node } from '../node/model.js';
import { unendedOn } from '../node/silence.js';
import type { Draft } from '../state/draft.js';
import { byId } from '../state/order.js';
import type { State } from '../state/state.js';
import { roomIn, sizeFor } from './grow.js';
import { isOnItsWayOut, type Member } from './model.js';
import { managedPools } from './pools.js';
import { isReady, nodeOf, rostersOf, type Roster } from './roster.js';

interface Removal {
  readonly member: Member;
  readonly reason: string;
}

/** A member that was wiped has registered under a new id, and its old node may linger. */
export function nodesOfMember(state: State, { id }: Member): Node[] {
  return state.nodesByMember.get(id).sort(byId);
}

export function memberOnItsWayOut(state: State): Member | undefined {
  return managedPools(state)
    .flatMap(({ name }) => state.membersByPool.get(name))
    .find(isOnItsWayOut);
}

export function isShort({ pool, ready }: Roster): boolean {
  return ready < pool.replicas;
}

function whySurplus({ pool, outdated }: Roster, member: Member): string {
  if (pool.retiring) return 'its pool has left the spec';
  return outdated.includes(member) ? 'its pool has changed shape' : 'its pool has shrunk';
}

/** One that has never held work can go without waiting for anything. */
function unusedIn(state: State, roster: Roster): Removal[] {
  const isUnused = (member: Member): boolean =>
    member.nodeId === null ||
    (nodeOf(state, member)?.status === 'initializing' && unendedOn(state, member.nodeId).length === 0);
  const useless = roster.useless
    .filter(isUnused)
    .map((member) => ({ member, reason: member.abandoned?.reason ?? 'its pool has changed shape' }));
  const { serving, outdated, pool } = roster;
  const tooMany = serving.length > sizeFor(roster) || serving.length - outdated.length > pool.replicas;
  const surplus = serving.filter((member) => isUnused(member) && (tooMany || outdated.includes(member)));
  return [...useless, ...surplus.map((member) => ({ member, reason: whySurplus(roster, member) }))];
}

/** A dead member stays until it is replaced: if the network is what failed, its replacement will not arrive either. */
function deadIn(roster: Roster): Removal[] {
  return isShort(roster) && roomIn(roster) > 0
    ? []
    : roster.useless.map((member) => ({ member, reason: 'its node is down' }));
}

function surplusIn(state: State, roster: Roster): Removal[] {
  const [member] = roster.serving;
  if (!member || roster.ready - Number(isReady(state, member)) < roster.pool.replicas) return [];
  return [{ member, reason: whySurplus(roster, member) }];
}

/** Grow first, then shrink: no working member leaves while any pool is short of ready ones. */
function nextRemoval(state: State): Removal | undefined {
  const rosters = rostersOf(state);
  return [
    ...rosters.flatMap((roster) => unusedIn(state, roster)),
    ...rosters.flatMap(deadIn),
    ...(rosters.some(isShort) ? [] : rosters.flatMap((roster) => surplusIn(state, roster))),
  ][0];
}

/** Asks again if someone has cancelled the drain, or the member has come back as another node. */
function drain(draft: Draft, member: Member): void {
  const { state } = draft;
  const deadlineMs = managedPools(state).find(({ name }) => name === member.pool)?.drainDeadlineMs ?? 0;
  const busy = nodesOfMember(state, member).filter(
    (node) => node.drain || node.eligible || unendedOn(state, node.id).length > 0,
  );
  const meta = { message: `Decommissioning member ${member.id} of the managed pool ${member.pool}` };
  for (const node of busy) if (!node.drain) setDrain(draft, node, { deadlineMs, ignoreSystemJobs: false }, meta);
  if (busy.length > 0) return;
  draft.emit({ type: 'MemberDrained', memberId: member.id });
  // Intent is logged before any create, so the log alone shows that there is no machine.
  if (member.lateUntilMs === 0) release(draft, member);
}

export function release(draft: Draft, member: Member): void {
  draft.emit({ type: 'MemberReleased', memberId: member.id });
  for (const { id } of nodesOfMember(draft.state, member)) draft.emit({ type: 'NodePurged', nodeId: id });
}

/** Takes the one member that may be on its way out a step further, or picks the next. */
export function shrink(draft: Draft): void {
  const { state } = draft;
  const removal = memberOnItsWayOut(state) ? undefined : nextRemoval(state);
  if (removal) draft.emit({ type: 'MemberMarkedForRemoval', memberId: removal.member.id, reason: removal.reason });
  const member = memberOnItsWayOut(state);
  if (member?.phase === 'draining') drain(draft, member);
  for (const { name, retiring } of managedPools(state)) {
    if (retiring && !state.membersByPool.has(name)) draft.emit({ type: 'ManagedPoolRetired', name });
  }
}
