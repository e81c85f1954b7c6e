import { hasEnded, isLive, type Allocation, type Placement, type Port } from '../allocation/model.js';
import type { PlacementFailure } from '../evaluation/model.js';
import { outgoingNodeIds } from '../fleet/roster.js';
import { jobKey, type JobIdentity } from '../job/model.js';
import { groupResources, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import { takesWork, type Node } from '../node/model.js';
import { lesser, type Resources } from '../resources/resources.js';
import type { State } from '../state/state.js';
import { DistinctRules } from './distinct.js';
import { nodesFor, nodesInPool, unmetBy } from './feasibility.js';
import { assignPorts } from './ports.js';
import { roomOn, type Room } from './room.js';
import { SpreadCosts } from './spread.js';
import { Tally } from './tally.js';

/** What is special about where one copy should go. */
export interface Wish {
  readonly allocId: string;
  /** A system job's copy goes here or nowhere. */
  readonly onlyNodeId?: string | null;
  readonly preferredNodeId?: string | null;
  /** Used only if nothing else fits. */
  readonly avoidedNodeIds?: readonly string[];
  /** Stopping copies that it will wait for, and so may follow on their node, in their room. */
  readonly awaited?: readonly Allocation[];
  /** The live copy that it will take over from, which no longer counts towards spread, crowding or `distinct_property`. */
  readonly replaces?: Allocation;
}

export interface Spot {
  readonly node: Node;
  readonly ports: Port[];
  readonly inherits: Placement['inherits'];
}

interface Candidate {
  readonly node: Node;
  room: Room;
  outOfPorts: boolean;
  copies: number;
}

/** Spread comes first, then the fewest copies of this group on the node, then the fullest or emptiest node. */
type Rank = readonly [wish: number, spreadCost: number, copies: number, fit: number];

function outranks(a: Rank, b: Rank): boolean {
  return (a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3]) < 0;
}

/** Finds nodes for copies of one group, at one version, one after another. */
export class Placer {
  readonly resources: Resources;
  /** The ready, eligible nodes in the job's pool and datacenters. */
  readonly evaluated: readonly Node[];
  private readonly filtered = new Tally();
  private readonly candidates = new Map<string, Candidate>();
  private readonly distinct: DistinctRules;
  private readonly spread: SpreadCosts;
  private readonly outgoing: ReadonlySet<string>;
  /** 1 to prefer the fullest node, and -1 the emptiest. */
  private readonly packing: number;
  private exhausted = false;

  constructor(
    private readonly state: State,
    identity: JobIdentity,
    private readonly job: JobSpec,
    private readonly group: GroupSpec,
  ) {
    this.resources = groupResources(group);
    this.outgoing = outgoingNodeIds(state);
    this.packing = state.pools.get(job.NodePool)?.algorithm === 'spread' ? -1 : 1;
    this.evaluated = nodesFor(state, job).filter(takesWork);
    for (const node of this.evaluated) {
      const unmet = unmetBy(node, job, group);
      if (unmet === null) this.candidates.set(node.id, { node, room: this.roomOn(node), outOfPorts: false, copies: 0 });
      else this.filtered.add(unmet);
    }
    this.distinct = new DistinctRules(job, group);
    const nodes = [...this.candidates.values()].map(({ node }) => node);
    this.spread = new SpreadCosts([...job.Spreads, ...group.Spreads], nodes);
    for (const alloc of state.allocationsByJob.get(jobKey(identity))) {
      if (alloc.jobCreateIndex === identity.jobCreateIndex && !hasEnded(alloc)) this.count(alloc);
    }
  }

  /** The best spot, or null if there is none. Tell `count` of the allocation that takes it. */
  find(wish: Wish): Spot | null {
    const plain = !wish.onlyNodeId && !wish.awaited?.length && !wish.replaces;
    // Room only shrinks while placing, so a count of thousands that does not fit costs one search.
    if (plain && this.exhausted) return null;
    for (let best = this.best(wish); best; best = this.best(wish)) {
      const ports = assignPorts(this.state, best.node, this.group, wish.allocId);
      const from = this.predecessorOn(best.node, wish);
      const inherits = from ? [{ allocId: from.id, resources: lesser(from.resources, this.resources) }] : [];
      if (ports) return { node: best.node, ports, inherits };
      best.outOfPorts = true;
    }
    this.exhausted ||= plain;
    return null;
  }

  /** Takes note of a copy that has come to a node, perhaps to take over from another. */
  count(alloc: Allocation, replaces?: Allocation): void {
    if (replaces) this.countAsStaying(replaces, -1);
    const node = this.state.nodes.get(alloc.nodeId);
    if (!node) return;
    this.distinct.add(alloc, node, 1, 'hosts');
    this.countAsStaying(alloc, 1);
    const candidate = this.candidates.get(node.id);
    if (candidate) candidate.room = this.roomOn(node);
  }

  /** What the group's spread would pay for `alloc` on that node, and the distinct rule that it would break there. */
  weigh(alloc: Allocation, node: Node): { readonly spreadCost: number; readonly broken: string | null } {
    return this.without({ replaces: alloc, awaited: [alloc] }, () => ({
      spreadCost: this.spread.of(node),
      broken: this.distinct.brokenBy(node),
    }));
  }

  /** Why `unplaced` copies fit nowhere, or on none of `onlyNodeIds`. */
  explain(unplaced: number, onlyNodeIds?: ReadonlySet<string>): PlacementFailure {
    const [available, filtered, exhausted] = [new Tally(), new Tally(), new Tally()];
    for (const node of this.evaluated) available.add(node.datacenter);
    for (const [name, nodes] of this.filtered.entries()) filtered.add(name, nodes);
    for (const { node, room, outOfPorts } of this.candidates.values()) {
      if (onlyNodeIds && !onlyNodeIds.has(node.id)) continue;
      const broken = this.distinct.brokenBy(node);
      const shortage = outOfPorts ? 'network: no dynamic port is free' : room.shortage;
      if (broken) filtered.add(broken);
      else if (shortage) exhausted.add(shortage);
    }
    return {
      group: this.group.Name,
      unplaced,
      nodesInPool: nodesInPool(this.state, this.job.NodePool).length,
      nodesEvaluated: this.evaluated.length,
      available: available.entries(),
      filtered: filtered.entries(),
      exhausted: exhausted.entries(),
    };
  }

  private best(wish: Wish): Candidate | undefined {
    const { onlyNodeId, preferredNodeId, avoidedNodeIds } = wish;
    return this.without(wish, () => {
      let best: { candidate: Candidate; rank: Rank } | undefined;
      for (const candidate of onlyNodeId ? [this.candidates.get(onlyNodeId)] : this.candidates.values()) {
        if (!candidate || candidate.outOfPorts) continue;
        const { node, copies } = candidate;
        const predecessor = this.predecessorOn(node, wish);
        const { shortage, fill } = predecessor ? this.roomOn(node, predecessor) : candidate.room;
        if (shortage !== null || this.distinct.brokenBy(node)) continue;
        const avoided = Number(avoidedNodeIds?.includes(node.id) ?? false) + Number(this.outgoing.has(node.id));
        const wished = node.id === preferredNodeId ? -1 : avoided;
        const rank: Rank = [wished, this.spread.of(node), copies, -fill * this.packing];
        if (!best || outranks(rank, best.rank)) best = { candidate, rank };
      }
      return best?.candidate;
    });
  }

  private without<T>({ awaited = [], replaces }: Pick<Wish, 'awaited' | 'replaces'>, look: () => T): T {
    const shift = (step: 1 | -1): void => {
      if (replaces) this.countAsStaying(replaces, step);
      for (const alloc of awaited) {
        const node = this.state.nodes.get(alloc.nodeId);
        if (node) this.distinct.add(alloc, node, step, 'hosts');
      }
    };
    shift(-1);
    const seen = look();
    shift(1);
    return seen;
  }

  private countAsStaying(alloc: Allocation, step: 1 | -1): void {
    const node = this.state.nodes.get(alloc.nodeId);
    if (!node || !isLive(alloc) || alloc.migration || alloc.status === 'unknown') return;
    const successor = this.state.allocations.get(alloc.nextId);
    if (successor && isLive(successor)) return;
    this.distinct.add(alloc, node, step, 'properties');
    if (alloc.group !== this.group.Name) return;
    this.spread.add(node, step);
    const candidate = this.candidates.get(node.id);
    if (candidate) candidate.copies += step;
  }

  private roomOn(node: Node, leaving?: Allocation): Room {
    return roomOn(this.state, node, this.group, this.resources, leaving);
  }

  /** A copy that is awaited on this node, and whose room no other replacement has a claim to. */
  private predecessorOn(node: Node, { awaited }: Wish): Allocation | undefined {
    const isClaimed = (id: string): boolean =>
      this.state.allocationsByAwaited.get(id).some(({ inherits }) => inherits.some(({ allocId }) => allocId === id));
    return awaited?.find(({ id, nodeId }) => nodeId === node.id && !isClaimed(id));
  }
}
