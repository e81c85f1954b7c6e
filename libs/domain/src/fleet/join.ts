import { satisfiesRange } from '../constraint/version.js';
import type { Node, NodeProfile } from '../node/model.js';
import type { Resources } from '../resources/resources.js';
import type { Draft } from '../state/draft.js';
import { refuse, type Refusal } from '../state/result.js';
import type { State } from '../state/state.js';
import { isOnItsWayOut, type Member, type Shape } from './model.js';
import { fleetOf } from './pools.js';

export function isTooOld({ agentVersion }: Pick<NodeProfile, 'agentVersion'>, minimum: string | null): boolean {
  return minimum !== null && !satisfiesRange(agentVersion, `>= ${minimum}`, 'semver');
}

export function refuseAgentVersion(state: State, profile: NodeProfile): Refusal | null {
  const minimum = fleetOf(state)?.minAgentVersion ?? null;
  if (!isTooOld(profile, minimum)) return null;
  return refuse(
    'forbidden',
    `this agent is version ${JSON.stringify(profile.agentVersion)}, which is too old: install Drover ${minimum} or later`,
  );
}

/** Of the machine's own size, so that no change to one pool or member shifts another's. */
export function reservedOf({ reserved }: Shape, { cpuMhz, memoryMiB, diskMiB }: Resources): Resources {
  const share = (amount: number, percent: number): number => Math.ceil((amount * percent) / 100);
  return {
    cpuMhz: share(cpuMhz, reserved.cpu),
    memoryMiB: share(memoryMiB, reserved.memory),
    diskMiB: share(diskMiB, reserved.disk),
  };
}

/** A member's place and reservations are the fleet's to say. One that turns up after its removal gets no work. */
export function admitMember(state: State, profile: NodeProfile): { ok: true; profile: NodeProfile } | Refusal {
  if (profile.memberId === null) return { ok: true, profile };
  const member = state.members.get(profile.memberId);
  if (!member) return refuse('forbidden', `the fleet has no member ${JSON.stringify(profile.memberId)}`);
  if (!mayRegister(member))
    return refuse(
      'forbidden',
      `member ${member.id} has been removed from the fleet, and its machine is to be released`,
    );
  const { shape } = member;
  return {
    ok: true,
    profile: {
      ...profile,
      pool: shape.joins,
      datacenter: shape.datacenter,
      reserved: reservedOf(shape, profile.resources),
    },
  };
}

function mayRegister({ phase }: Member): boolean {
  return phase === 'creating' || phase === 'joining' || phase === 'joined' || phase === 'draining';
}

/** A member is its id, not its node: one that lost its disk joins again, and its old node takes no more work. */
export function joinMember(draft: Draft, nodeId: string, { memberId }: NodeProfile): void {
  const member = draft.state.members.get(memberId);
  if (!member) return;
  if (member.nodeId !== nodeId) draft.emit({ type: 'MemberJoined', memberId: member.id, nodeId });
  for (const node of draft.state.nodesByMember.get(member.id)) {
    const unwanted = node.id !== nodeId || member.phase === 'draining';
    if (unwanted && node.eligible) draft.emit({ type: 'EligibilitySet', nodeId: node.id, eligible: false });
  }
}

/** Work that was placed on it now would be lost with the machine. */
export function refuseIfDecommissioning(state: State, node: Node): Refusal | null {
  const member = state.members.get(node.memberId);
  if (!member || !isOnItsWayOut(member)) return null;
  return refuse(
    'conflict',
    `node "${node.name}" is being decommissioned from the managed pool "${member.pool}". To keep it, change the fleet's spec.`,
  );
}
