import { reportEvents } from '../allocation/decide.js';
import { admitMember, joinMember, refuseAgentVersion } from '../fleet/join.js';
import { isForeign } from '../inbox/foreign-node.js';
import { sameJson } from '../jobspec/compare.js';
import { refusePoolName } from '../pool/decide.js';
import { ALL_POOL } from '../pool/model.js';
import { authorityOf } from '../region/authority.js';
import type { CommandOf } from '../state/commands.js';
import type { Draft } from '../state/draft.js';
import { DONE, refuse, type Refusal, type Result } from '../state/result.js';
import type { Node, NodeProfile } from './model.js';
import { unendedOn } from './silence.js';
import { undergo } from './status.js';
import { UNCLAIMED } from './upcast.js';

function refuseProfile({ pool, dynamicPorts }: NodeProfile): Refusal | null {
  if (pool === ALL_POOL) return refuse('invalid', `node pool "${ALL_POOL}" holds every node; none can join it by name`);
  if (dynamicPorts.min > dynamicPorts.max) return refuse('invalid', 'the range of dynamic ports is empty');
  return refusePoolName(pool);
}

function hasProfile(node: Node, profile: NodeProfile): boolean {
  return Object.entries(profile).every(([field, value]) => sameJson(Reflect.get(node, field), value));
}

export function registerNode(
  draft: Draft,
  { nodeId, secretHash, profile: claimed, reports }: CommandOf<'RegisterNode'>,
): Result {
  const { state } = draft;
  const known = state.nodes.get(nodeId);
  if (known && known.secretHash !== secretHash && known.secretHash !== UNCLAIMED) {
    return refuse('forbidden', `node secret does not match: the id ${nodeId} belongs to node "${known.name}"`);
  }
  const outdated = isForeign({ secretHash }) ? null : refuseAgentVersion(state, claimed);
  const admitted = refuseProfile(claimed) ?? outdated ?? admitMember(state, claimed);
  if (!admitted.ok) return admitted;
  const { profile } = admitted;

  const authority = authorityOf(state);
  if (known?.secretHash !== secretHash || !hasProfile(known, profile)) {
    const createdPool = !authority && !state.pools.get(profile.pool);
    draft.emit({ type: 'NodeRegistered', nodeId, secretHash, profile, createdPool });
  }
  for (const { id, status } of unendedOn(state, nodeId)) {
    if (status === 'unknown') draft.emit({ type: 'AllocationReconnected', allocId: id });
  }
  for (const event of reportEvents(draft.state, [{ nodeId, reports }])) draft.emit(event);
  settleStatus(draft, nodeId, known, profile.pool);
  joinMember(draft, nodeId, profile);
  return DONE;
}

function settleStatus(draft: Draft, nodeId: string, known: Node | undefined, pool: string): void {
  const authority = authorityOf(draft.state);
  if (draft.state.pools.get(pool)) return undergo(draft, nodeId, 'registered');
  undergo(draft, nodeId, 'registered-without-pool');
  const told = known?.status === 'initializing' && known.pool === pool;
  if (authority && !told) draft.emit({ type: 'NodeAwaitsPool', nodeId, pool, region: authority.region });
}
