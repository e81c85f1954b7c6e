import { isLive, placementSchema, type Allocation } from '../allocation/model.js';
import { allocationsOf, groupsOf, isOutdated, type Group } from '../group/group.js';
import { priorityOf } from '../job/lookup.js';
import { jobKey } from '../job/model.js';
import type { Node } from '../node/model.js';
import { belongsOn, unmetBy } from '../placement/feasibility.js';
import { Placer, type Spot } from '../placement/placer.js';
import { holdsData, isBound } from '../placement/volumes.js';
import { inPool } from '../pool/model.js';
import { Draft } from '../state/draft.js';
import { oldestFirst } from '../state/order.js';
import type { RebalanceMove } from './model.js';

/** Keeps a rebalance within one commit, and its planning short. Run it again for more. */
export const MAX_REBALANCE_MOVES = 1000;
/** Spread costs are sums of quotients; a gain below this is rounding. */
const MIN_GAIN = 1e-6;

interface Choice {
  readonly alloc: Allocation;
  readonly spot: Spot;
  readonly reason: string;
}

function misfit(group: Group, placer: Placer, alloc: Allocation, node: Node): string | null {
  const { job, spec } = group;
  const broken = belongsOn(node, job, spec) ? placer.weigh(alloc, node).broken : unmetBy(node, job, spec);
  if (broken) return `its node no longer meets the constraint ${broken}`;
  return belongsOn(node, job, spec) ? null : "its node is no longer in the job's pool and datacenters";
}

/** A copy that no longer belongs where it is or, failing that, the one whose move helps the spread most. */
function chooseMove(group: Group, copies: readonly Allocation[], allocId: string): Choice | undefined {
  const { state, identity, job, spec } = group;
  const placer = new Placer(state, identity, job, spec);
  const weighed = copies
    .flatMap((alloc) => {
      const node = state.nodes.get(alloc.nodeId);
      return node ? [{ alloc, reason: misfit(group, placer, alloc, node), ...placer.weigh(alloc, node) }] : [];
    })
    .sort((a, b) => Number(b.reason !== null) - Number(a.reason !== null) || b.spreadCost - a.spreadCost);
  const triedNodeIds = new Set<string>();
  for (const { alloc, reason, spreadCost: cost, liking } of weighed) {
    if ((reason === null && cost === 0) || triedNodeIds.has(alloc.nodeId)) continue;
    triedNodeIds.add(alloc.nodeId);
    const spot = placer.find({ allocId, slot: alloc.slot, replaces: alloc, avoidedNodeIds: [alloc.nodeId] });
    if (!spot || spot.node.id === alloc.nodeId) continue;
    if (reason !== null) return { alloc, spot, reason };
    const there = placer.weigh(alloc, spot.node);
    if (there.spreadCost < cost - MIN_GAIN && there.liking >= liking)
      return { alloc, spot, reason: 'to restore the spread' };
  }
  return undefined;
}

/** Makes the move at once, so that the next choice sees its effect. */
function pretend(draft: Draft, { alloc, spot }: Choice, id: string): void {
  const placement = {
    ...placementSchema.parse(alloc),
    id,
    nodeId: spot.node.id,
    ports: spot.ports,
    waitsFor: [],
    preempts: [],
    inherits: [],
  };
  draft.emit({ type: 'AllocationLost', allocId: alloc.id });
  draft.emit({ type: 'AllocationPlaced', placement });
}

/** Only settled services are moved: one that is being deployed is moving already. */
function settledGroups({ state }: Draft): Group[] {
  return state.jobs
    .all()
    .sort((a, b) => priorityOf(state, jobKey(b)) - priorityOf(state, jobKey(a)) || (jobKey(a) < jobKey(b) ? -1 : 1))
    .flatMap((job) => groupsOf(state, job))
    .filter(({ job, deploymentId }) => job.Type === 'service' && deploymentId === null);
}

function movableCopies(group: Group, pool: string): Allocation[] {
  const { state, job } = group;
  return allocationsOf(group)
    .filter((alloc) => {
      const node = state.nodes.get(alloc.nodeId);
      if (!node || node.drain || node.status !== 'ready' || !(job.NodePool === pool || inPool(node, pool)))
        return false;
      return (
        isLive(alloc) && !alloc.migration && !isOutdated(group, alloc) && alloc.createIndex <= state.position.index
      );
    })
    .sort(oldestFirst);
}

/** The fewest moves that restore constraints and spread in a pool. Each one strictly improves its group. */
export function planRebalance(outer: Draft, pool: string, stateful: boolean): RebalanceMove[] {
  const { state } = outer;
  const draft = new Draft(state, { nowMs: outer.nowMs, newId: outer.newId });
  const moves: RebalanceMove[] = [];
  function improve(group: Group): boolean {
    const copies = moves.length < MAX_REBALANCE_MOVES ? movableCopies(group, pool) : [];
    const allocId = draft.newId();
    const choice = copies.length > 0 ? chooseMove(group, copies, allocId) : undefined;
    if (!choice) return false;
    const { id, namespace, jobId, group: name, nodeId } = choice.alloc;
    moves.push({
      allocId: id,
      namespace,
      jobId,
      group: name,
      nodeId,
      targetNodeId: choice.spot.node.id,
      reason: choice.reason,
    });
    pretend(draft, choice, allocId);
    return true;
  }
  state.tentatively(() => {
    const groups = settledGroups(draft).filter(({ spec }) => (stateful ? !isBound(spec) : !holdsData(spec)));
    // One group's move may make room for another's, so go round until none helps.
    for (let known = -1; known < moves.length;) {
      known = moves.length;
      for (const group of groups) while (improve(group));
    }
  });
  return moves;
}
