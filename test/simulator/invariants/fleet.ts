// What must hold of node pools, and of managed pools and their machines.
import { fleetStatus, type Change, type Member, type State } from '#libs/domain';
import type { Cloud } from '../cloud.js';
import { ensure } from '../surroundings.js';
import type { Context } from './commits.js';
import { ended } from './facts.js';

export function checkPools({ state, commit }: Context, changes: readonly Change[]): void {
  const follows = state.authority.size > 0;
  for (const { table, before, after } of changes) {
    if (table === 'authority' && before?.followed && after?.followed) {
      ensure(after.followed.index > before.followed.index, 8, () => 'an old page of the feed was applied');
    }
    if (table !== 'pools' && table !== 'namespaces') continue;
    const replicated = commit.cause === 'FollowFeed' || (!after && /garbage/i.test(commit.cause));
    ensure(!follows || replicated, 4, () => `${commit.cause} changed ${(after ?? before)?.name} outside the authority`);
  }
  if (!changes.some(({ table }) => table === 'pools' || table === 'nodes')) return;
  for (const { name, status, pool } of state.nodes.all()) {
    ensure(status !== 'ready' || state.pools.get(pool), 4, () => `${name} is ready, and its pool does not exist`);
    ensure(status !== 'initializing' || !state.pools.get(pool), 5, () => `${name} still waits, and its pool exists`);
  }
}

function isReady(state: State, { nodeId, phase }: Member): boolean {
  return phase === 'joined' && state.nodes.get(nodeId)?.status === 'ready';
}

function busyNodesOf(state: State, memberId: string): string[] {
  const nodes = state.nodes.all().filter((node) => node.memberId === memberId);
  return nodes
    .filter(({ id, eligible }) => eligible || !state.allocationsByNode.get(id).every(ended))
    .map(({ id }) => id);
}

function checkMember({ state }: Context, cloud: Cloud, before: Member, after: Member): void {
  if (before.phase === 'joined' && after.phase === 'draining' && isReady(state, before)) {
    for (const { name, replicas } of state.fleet.all().flatMap(({ pools }) => pools)) {
      const ready = state.members.all().filter((member) => member.pool === name && isReady(state, member)).length;
      ensure(
        ready >= replicas,
        1,
        () => `member ${after.id} left while pool ${name} had ${ready} of ${replicas} ready`,
      );
    }
  }
  if (after.phase === 'released' && before.phase !== 'released') {
    ensure(
      !cloud.existing.has(after.id) || cloud.belated.has(after.id),
      6,
      () => `member ${after.id} is released, and its machine exists`,
    );
  }
}

export function checkFleet(context: Context, changes: readonly Change[], cloud: Cloud): void {
  const { state } = context;
  for (const { table, before, after } of changes) {
    if (table === 'members' && before && after) checkMember(context, cloud, before, after);
  }
  const members = state.members.all();
  const leaving = members.filter(({ phase }) => phase === 'draining' || phase === 'releasing');
  ensure(leaving.length <= 1, 1, () => `${leaving.length} members are on their way out`);
  const listed = state.fleet.all().flatMap(({ pools, retiring }) => [...pools, ...retiring].map(({ name }) => name));
  for (const { id, pool, phase } of members) {
    const former = phase === 'released' || phase === 'reappeared';
    ensure(former || listed.includes(pool), 6, () => `pool ${pool} is gone, and its member ${id} is not`);
    const busy = former || phase === 'releasing' ? busyNodesOf(state, id) : [];
    ensure(
      busy.length === 0,
      6,
      () => `member ${id} is being released, and node ${busy.join()} has work or may get some`,
    );
  }
}

/** The log never takes a member back from these phases, so a machine may be destroyed only in them. */
export function checkDestroyed(state: State, memberId: string): void {
  const phase = state.members.get(memberId)?.phase ?? 'unknown';
  ensure(
    ['releasing', 'released', 'reappeared'].includes(phase),
    9,
    () => `machine ${memberId} was destroyed while ${phase}`,
  );
}

export function checkFleetAtRest(state: State, cloud: Cloud, nowMs: number): void {
  const { converged, pools, strays } = fleetStatus(state, nowMs);
  const members = pools.flatMap((pool) => pool.members);
  for (const id of cloud.existing) {
    const shown = cloud.strays.has(id) ? strays : members;
    ensure(
      shown.some((each) => each.id === id),
      9,
      () => `machine ${id} is a ghost`,
    );
  }
  if (converged) {
    const wanted = state.fleet
      .all()
      .flatMap((fleet) => fleet.pools)
      .reduce((sum, { replicas }) => sum + replicas, 0);
    return ensure(
      cloud.existing.size - cloud.strays.size === wanted,
      9,
      () => `converged, and there are not ${wanted} machines`,
    );
  }
  // All else gets done by itself: only a drain with no deadline, or a pool that another region must create, can last.
  const held = members.some(
    ({ status, reason }) => (status === 'draining' && reason.startsWith('job ')) || reason.includes('node pool'),
  );
  ensure(held, 5, () => `the fleet is stuck: ${JSON.stringify(pools)}`);
}
