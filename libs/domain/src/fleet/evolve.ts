import { ONLY } from '../region/model.js';
import type { Evolvers } from '../state/evolve.js';
import { indexesAt, stampsAt } from '../state/stamps.js';
import type { Moment, State } from '../state/state.js';
import type { FleetEvent } from './events.js';
import type { Member } from './model.js';

type Evolver = (state: State, event: { readonly memberId: string }, at: Moment) => void;

function update(state: State, id: string, at: Moment, patch: (member: Member) => Partial<Member>): void {
  const member = state.members.get(id);
  if (member) state.members.put({ ...member, ...patch(member), ...stampsAt(at, member) });
}

function becomes(patch: Partial<Member>): Evolver {
  return (state, { memberId }, at) => update(state, memberId, at, () => patch);
}

export const fleetEvolvers: Evolvers<FleetEvent> = {
  FleetApplied({ fleet, membersByPool }, { declaration, givenUp }, at): void {
    const before = fleet.get(ONLY);
    const declared = new Set(declaration.pools.map(({ name }) => name));
    const known = [...(before?.retiring ?? []), ...(before?.pools ?? [])];
    const retiring = known.filter(({ name }) => !declared.has(name) && membersByPool.has(name));
    fleet.put({ ...declaration, retiring, givenUp, appliedIndex: at.index, ...indexesAt(at, before) });
  },

  ManagedPoolRetired({ fleet }, { name }, at): void {
    const before = fleet.get(ONLY);
    if (before)
      fleet.put({ ...before, retiring: before.retiring.filter((pool) => pool.name !== name), modifyIndex: at.index });
  },

  ProviderListed({ providers }, { provider: name, strayIds, error }, at): void {
    providers.put({ name, strayIds, error, ...indexesAt(at, providers.get(name)) });
  },

  MemberRequested({ members }, { memberId, pool, shape }, at): void {
    const untried = { openCreates: 0, lateUntilMs: 0, created: null, deletedIndex: null, failure: null };
    members.put({
      id: memberId,
      pool,
      shape,
      phase: 'creating',
      nodeId: null,
      abandoned: null,
      ...untried,
      ...stampsAt(at),
    });
  },

  MemberCreateBegun(state, { memberId, lateUntilMs }, at): void {
    update(state, memberId, at, ({ openCreates }) => ({ openCreates: openCreates + 1, lateUntilMs }));
  },

  MemberCreated(state, { memberId }, at): void {
    update(state, memberId, at, ({ phase, openCreates, created }) => ({
      phase: phase === 'creating' ? 'joining' : phase === 'released' ? 'reappeared' : phase,
      openCreates: Math.max(0, openCreates - 1),
      created: created ?? at,
      // An answer this late may be for a machine that came after its deletion.
      deletedIndex: null,
      failure: null,
    }));
  },

  MemberJoined(state, { memberId, nodeId }, at): void {
    update(state, memberId, at, ({ phase }) => ({
      phase: phase === 'draining' ? phase : 'joined',
      nodeId,
      abandoned: null,
      failure: null,
    }));
  },

  MemberAbandoned(state, { memberId, reason }, at): void {
    update(state, memberId, at, () => ({ abandoned: { reason, timeMs: at.timeMs } }));
  },

  MemberCallFailed(state, { memberId, message, retryAtMs }, at): void {
    update(state, memberId, at, ({ failure }) => ({
      failure: { message, count: (failure?.count ?? 0) + 1, retryAtMs },
      deletedIndex: null,
    }));
  },

  MemberDeleted(state, { memberId }, at): void {
    update(state, memberId, at, () => ({ deletedIndex: at.index }));
  },

  MemberMarkedForRemoval: becomes({ phase: 'draining', failure: null }),
  MemberRecalled: becomes({ phase: 'joined' }),
  MemberDrained: becomes({ phase: 'releasing' }),
  MemberReleased: becomes({ phase: 'released', failure: null }),
  MemberReappeared: becomes({ phase: 'reappeared', deletedIndex: null }),
};
