import { drainProgress } from '../drain/progress.js';
import { oldestFirst } from '../state/order.js';
import { jobKey } from '../job/model.js';
import type { Sees } from './decide.js';
import type { State } from '../state/state.js';
import { failedJoins } from './grow.js';
import type { Fleet, Member, ProviderName } from './model.js';
import { fleetOf } from './pools.js';
import { isDead, isReady, nodeOf, outgoingOf, rostersOf, type Roster } from './roster.js';
import { isShort, memberOnItsWayOut, nodesOfMember } from './shrink.js';

export interface MemberStatus {
  readonly id: string;
  readonly nodeId: string | null;
  readonly status: 'creating' | 'joining' | 'ready' | 'disconnected' | 'dead' | 'draining' | 'releasing';
  /** What it waits for. Empty for a ready member that is staying. */
  readonly reason: string;
}

export interface PoolStatus {
  readonly name: string;
  readonly status: 'active' | 'retiring';
  readonly desired: number;
  readonly reason: string;
  readonly members: readonly MemberStatus[];
}

/** A machine that a provider has, and the fleet does not want. */
export interface Stray {
  readonly id: string;
  readonly provider: ProviderName;
  readonly reason: string;
}

export interface FleetStatus {
  /** Null before the first spec. */
  readonly source: Fleet['source'] | null;
  readonly converged: boolean;
  readonly pools: readonly PoolStatus[];
  readonly strays: readonly Stray[];
  readonly providerErrors: readonly { readonly provider: ProviderName; readonly error: string }[];
}

type Standing = Pick<MemberStatus, 'status' | 'reason'>;

function describeFailure({ failure }: Member): string | undefined {
  return failure ? `${failure.message} (${failure.count} in a row; trying again)` : undefined;
}

function whileReleasing(state: State, member: Member, nowMs: number): string {
  const listingError = state.providers.get(member.shape.provider)?.error;
  if (member.deletedIndex === null) return describeFailure(member) ?? 'waiting for the provider to delete its machine';
  if (listingError) return `cannot confirm that its machine is gone: ${listingError}`;
  if (member.openCreates === 0 || nowMs >= member.lateUntilMs)
    return 'waiting for the provider to confirm that its machine is gone';
  return `a create that got no answer may still bring a machine, until ${new Date(member.lateUntilMs).toISOString()}`;
}

function whileDraining(state: State, member: Member, nowMs: number, sees: Sees): string {
  const [first, ...rest] = nodesOfMember(state, member).flatMap((node) => drainProgress(state, node, nowMs));
  if (!first) return 'its node is empty';
  if (!sees(jobKey(first))) return `its node still has allocations (${rest.length + 1})`;
  return `job ${first.jobId}: ${first.reason}${rest.length > 0 ? ` (and ${rest.length} more allocations)` : ''}`;
}

function standingOf(state: State, member: Member, nowMs: number, sees: Sees): Standing {
  const node = nodeOf(state, member);
  if (member.phase === 'draining') return { status: 'draining', reason: whileDraining(state, member, nowMs, sees) };
  if (member.phase === 'releasing') return { status: 'releasing', reason: whileReleasing(state, member, nowMs) };
  if (isDead(state, member)) return { status: 'dead', reason: member.abandoned?.reason ?? 'its node is down' };
  if (member.phase === 'creating')
    return { status: 'creating', reason: describeFailure(member) ?? 'waiting for the provider to create its machine' };
  if (!node) return { status: 'joining', reason: 'waiting for its agent to register' };
  if (node.status === 'initializing')
    return { status: 'joining', reason: `waiting for node pool "${node.pool}" to be created` };
  return node.status === 'ready'
    ? { status: 'ready', reason: '' }
    : { status: 'disconnected', reason: 'its node is out of reach' };
}

/** Why the members that are due to go have not started to. */
function whyNotYet(state: State, rosters: readonly Roster[]): string {
  const ahead = memberOnItsWayOut(state);
  if (ahead) return `member ${ahead.id} has gone`;
  const short = rosters.find(isShort);
  return short ? `pool "${short.pool.name}" has ${short.pool.replicas} ready members` : 'its replacement is ready';
}

/** A refused registration leaves no event, so the likeliest refusal is named as a possibility. */
function describeFailedJoins(state: State, failed: readonly Member[]): string {
  if (!failed[0]) return '';
  const minimum = fleetOf(state)?.minAgentVersion;
  const hint = minimum ? `; an agent is refused unless it is Drover ${minimum} or later` : '';
  const last = failed.length === 1 ? 'member' : `${failed.length} members`;
  return `the last ${last} failed to join: ${failed[0].abandoned?.reason}${hint}`;
}

function poolStatus(state: State, roster: Roster, until: string, nowMs: number, sees: Sees): PoolStatus {
  const { pool } = roster;
  const due = new Set([...outgoingOf(roster), ...roster.useless]);
  const members = roster.all.map((member): MemberStatus => {
    const { status, reason } = standingOf(state, member, nowMs, sees);
    const reasons = [reason, due.has(member) ? `to be removed once ${until}` : ''];
    return { id: member.id, nodeId: member.nodeId, status, reason: reasons.filter(Boolean).join('; ') };
  });
  const failed = isShort(roster) ? failedJoins(state, pool) : [];
  const reason = describeFailedJoins(state, failed);
  return { name: pool.name, status: pool.retiring ? 'retiring' : 'active', desired: pool.replicas, reason, members };
}

function isConverged(state: State, { pool, all, serving, outdated }: Roster): boolean {
  const exact = all.length === pool.replicas && serving.length === all.length && outdated.length === 0;
  return !pool.retiring && exact && serving.every((member) => isReady(state, member));
}

export function fleetStatus(state: State, nowMs: number, sees: Sees = () => true): FleetStatus {
  const rosters = rostersOf(state);
  const until = whyNotYet(state, rosters);
  const providers = state.providers.all().sort((a, b) => (a.name < b.name ? -1 : 1));
  const reappeared = state.membersByPhase.get('reappeared').sort(oldestFirst);
  const unknown = 'the provider lists it, and the log does not know it. Drover leaves it alone.';
  return {
    source: fleetOf(state)?.source ?? null,
    converged: reappeared.length === 0 && rosters.every((roster) => isConverged(state, roster)),
    pools: rosters.map((roster) => poolStatus(state, roster, until, nowMs, sees)),
    strays: [
      ...reappeared.map((member) => ({
        id: member.id,
        provider: member.shape.provider,
        reason: `a removed member that turned up late: ${whileReleasing(state, member, nowMs)}`,
      })),
      ...providers.flatMap(({ name, strayIds }) => strayIds.map((id) => ({ id, provider: name, reason: unknown }))),
    ],
    providerErrors: providers.flatMap(({ name, error }) => (error === null ? [] : { provider: name, error })),
  };
}
