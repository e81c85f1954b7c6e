import { isLive } from '../allocation/model.js';
import { slotKey } from '../group/slots.js';
import { priorityOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import { runsToCompletion } from '../jobspec/index.js';
import { nodeProfileSchema, type Node } from '../node/model.js';
import { unendedOn } from '../node/silence.js';
import { evaluate } from '../reconcile/job.js';
import type { Draft } from '../state/draft.js';
import { byId } from '../state/order.js';
import type { State } from '../state/state.js';
import { reservedOf } from './join.js';
import { isOnItsWayOut } from './model.js';
import { isReady, outgoingOf, rostersOf, type Roster } from './roster.js';
import { nodesOfMember } from './shrink.js';

/** Enough for a job of the largest count. */
const MAX_PASSES_PER_JOB = 64;

/** A machine that does not exist yet is taken to be like one that its provider has made, or else like any node. */
function modelFor(state: State, { pool }: Roster): Node | undefined {
  const nodes = state.nodes.all().sort(byId);
  return nodes.find(({ memberId }) => state.members.get(memberId)?.shape.provider === pool.provider) ?? nodes[0];
}

function addMissingNodes(draft: Draft, roster: Roster): void {
  const { state } = draft;
  const { pool } = roster;
  const kept = roster.serving.slice(outgoingOf(roster).length).filter((member) => isReady(state, member));
  const model = kept.length < pool.replicas ? modelFor(state, roster) : undefined;
  for (let count = kept.length; model && count < pool.replicas; count++) {
    const nodeId = draft.newId();
    const { joins, datacenter, resources } = pool;
    const own = {
      name: nodeId,
      hostId: nodeId,
      memberId: null,
      pool: joins,
      datacenter,
      resources,
      reserved: reservedOf(pool, resources),
    };
    const labels = model.memberId === null ? { meta: {}, nodeClass: '' } : {};
    draft.emit({
      type: 'NodeRegistered',
      nodeId,
      secretHash: nodeId,
      profile: { ...nodeProfileSchema.parse(model), ...labels, ...own },
      createdPool: false,
    });
    draft.emit({ type: 'NodeStatusChanged', nodeId, status: 'ready' });
  }
}

function filledSlots(state: State, key: string): number {
  return new Set(
    state.allocationsByJob
      .get(key)
      .filter(isLive)
      .map((alloc) => `${alloc.group}/${slotKey(alloc)}`),
  ).size;
}

function schedule(draft: Draft, key: string): void {
  for (let passes = 0; passes === 0 || (draft.full && passes < MAX_PASSES_PER_JOB); passes++) {
    draft.nextCommit();
    evaluate(draft, key, { trigger: 'node-drain' });
  }
}

/**
 * The keys of the running jobs that would have nowhere to go once the fleet matched its spec, by the real scheduler.
 * Batch work is left to finish, and a system job is stranded only if it loses its last node. It spoils the draft.
 */
export function strandedJobs(draft: Draft): string[] {
  const { state } = draft;
  const rosters = rostersOf(state);
  const leaving = rosters
    .flatMap((roster) => [...outgoingOf(roster), ...roster.all.filter(isOnItsWayOut)])
    .flatMap((member) => nodesOfMember(state, member));
  const moved = leaving
    .flatMap(({ id }) => unendedOn(state, id))
    .filter((alloc) => isLive(alloc) && !runsToCompletion(alloc.jobType));
  const needed = new Map<string, number>();
  for (const alloc of moved) {
    const key = jobKey(alloc);
    if (!needed.has(key)) needed.set(key, alloc.jobType === 'system' ? 1 : filledSlots(state, key));
  }
  if (needed.size === 0) return [];

  for (const roster of rosters) addMissingNodes(draft, roster);
  for (const { id } of leaving) draft.emit({ type: 'EligibilitySet', nodeId: id, eligible: false });
  for (const { id } of moved) draft.emit({ type: 'AllocationLost', allocId: id });
  const keys = [...needed.keys()].sort().sort((a, b) => priorityOf(state, b) - priorityOf(state, a));
  // System jobs take their share of each new node as soon as it joins.
  for (const key of new Set([...state.systemVersionsByJob.names().sort(), ...keys])) schedule(draft, key);
  return keys.filter((key) => filledSlots(state, key) < (needed.get(key) ?? 0)).sort();
}
