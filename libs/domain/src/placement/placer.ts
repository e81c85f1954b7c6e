import { hasEnded, isLive, type Allocation, type Placement, type Port } from '../allocation/model.js';
import type { PlacementFailure } from '../evaluation/model.js';
import { outgoingNodeIds } from '../fleet/roster.js';
import { jobKey, type JobIdentity } from '../job/model.js';
import { groupResources, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import { takesWork, type Node } from '../node/model.js';
import type { Resources } from '../resources/resources.js';
import { algorithmIn, schedulerOf } from '../scheduler/settings.js';
import type { State } from '../state/state.js';
import { affinitiesOf, affinityLeads, liking } from './affinity.js';
import { DistinctRules } from './distinct.js';
import { nodesFor, nodesInPool, unmetBy } from './feasibility.js';
import { assignPorts } from './ports.js';
import { evictionOn, mildestFirst } from './preemption.js';
import { inheritance, isClaimed, roomOn, type Room } from './room.js';
import { SpreadCosts } from './spread.js';
import { Tally } from './tally.js';
import { volumeProblem } from './volumes.js';

/** What is special about where one copy should go. */
export interface Wish {
  readonly allocId: string;
  /** Its index, which names its `per_alloc` volumes. */
  readonly slot?: number;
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
  /** Those that must be evicted first. */
  readonly victims: readonly Allocation[];
}

interface Weight {
  readonly spreadCost: number;
  /** Zero unless its affinities outweigh its spread. */
  readonly liking: number;
  /** The distinct rule that it would break. */
  readonly broken: string | null;
}

const NOBODY: readonly Allocation[] = [];

interface Candidate {
  readonly node: Node;
  readonly liking: number;
  room: Room;
  outOfPorts: boolean;
  copies: number;
}

/** Spread and affinity come first, then the fewest copies of this group on the node, then the fullest or emptiest node. */
type Rank = readonly [wish: number, heavier: number, lighter: number, copies: number, fit: number];

function outranks(a: Rank, b: Rank): boolean {
  return (a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3] || a[4] - b[4]) < 0;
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
  private readonly affinityLeads: boolean;
  private readonly hasVolumes: boolean;
  private exhausted = false;
  private nothingToEvict = false;

  constructor(
    private readonly state: State,
    identity: JobIdentity,
    private readonly job: JobSpec,
    private readonly group: GroupSpec,
  ) {
    this.resources = groupResources(group);
    this.outgoing = outgoingNodeIds(state);
    this.packing = algorithmIn(state, job.NodePool) === 'spread' ? -1 : 1;
    this.affinityLeads = affinityLeads(job, group);
    this.hasVolumes = Object.keys(group.Volumes).length > 0;
    const affinities = affinitiesOf(job, group);
    this.evaluated = nodesFor(state, job).filter(takesWork);
    for (const node of this.evaluated) {
      const unmet = unmetBy(node, job, group);
      if (unmet !== null) {
        this.filtered.add(unmet);
        continue;
      }
      this.candidates.set(node.id, {
        node,
        liking: liking(affinities, node),
        room: this.roomOn(node),
        outOfPorts: false,
        copies: 0,
      });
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
    const plain = this.isPlain(wish);
    // Room only shrinks while placing, so a count of thousands that does not fit costs one search.
    if (plain && this.exhausted) return null;
    for (let best = this.best(wish); best; best = this.best(wish)) {
      const ports = assignPorts(this.state, best.node, this.group, wish.allocId);
      const inherits = inheritance(this.resources, this.predecessorOn(best.node, wish));
      if (ports) return { node: best.node, ports, inherits, victims: [] };
      best.outOfPorts = true;
    }
    this.exhausted ||= plain;
    return null;
  }

  /** For a copy that `find` has no room for: the spot that evicts the least, if the region lets this job evict. */
  findByEviction(wish: Wish): Spot | null {
    const { state, job, group, resources } = this;
    const plain = this.isPlain(wish);
    if (!schedulerOf(state).preemption[job.Type] || (plain && this.nothingToEvict)) return null;
    const claimant = { priority: job.Priority, group, resources, awaited: wish.awaited ?? [] };
    const open = this.without(wish, () =>
      [...this.allowedFor(wish)].filter(({ node, outOfPorts }) => !outOfPorts && !this.ruleAgainst(node, wish)),
    );
    const evictions = open
      .sort((a, b) => b.liking - a.liking)
      .flatMap(({ node }) => evictionOn(state, node, claimant) ?? []);
    for (const { node, victims, leaving } of evictions.sort(mildestFirst)) {
      // Room that is already on its way is waited for.
      if (victims.length === 0) break;
      const ports = assignPorts(state, node, group, wish.allocId);
      if (ports) return { node, ports, victims, inherits: inheritance(resources, leaving) };
    }
    this.nothingToEvict ||= plain;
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

  /** How `alloc` would stand on that node. */
  weigh(alloc: Allocation, node: Node): Weight {
    return this.without({ replaces: alloc, awaited: [alloc] }, () => ({
      spreadCost: this.spread.of(node),
      liking: this.affinityLeads ? (this.candidates.get(node.id)?.liking ?? 0) : 0,
      broken: this.distinct.brokenBy(node),
    }));
  }

  /** Why `unplaced` copies fit nowhere, or on none of `onlyNodeIds`. */
  explain(
    unplaced: number,
    { onlyNodeIds, slot }: { onlyNodeIds?: ReadonlySet<string>; slot?: number } = {},
  ): PlacementFailure {
    const [available, filtered, exhausted] = [new Tally(), new Tally(), new Tally()];
    for (const node of this.evaluated) available.add(node.datacenter);
    for (const [name, nodes] of this.filtered.entries()) filtered.add(name, nodes);
    for (const { node, room, outOfPorts } of this.candidates.values()) {
      if (onlyNodeIds && !onlyNodeIds.has(node.id)) continue;
      const broken = this.ruleAgainst(node, { slot });
      const shortage = outOfPorts ? 'network: no dynamic port is free' : room.shortage;
      if (broken) filtered.add(broken);
      else if (shortage) exhausted.add(shortage);
    }
    const away = [...(onlyNodeIds ?? [])].filter((id) => !this.evaluated.some((node) => node.id === id));
    if (away.length > 0) filtered.add('its sticky volume is on a node that takes no work', away.length);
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
    const { preferredNodeId, avoidedNodeIds } = wish;
    return this.without(wish, () => {
      let best: { candidate: Candidate; rank: Rank } | undefined;
      for (const candidate of this.allowedFor(wish)) {
        if (candidate.outOfPorts) continue;
        const { node, copies } = candidate;
        const predecessor = this.predecessorOn(node, wish);
        const { shortage, fill } = predecessor.length > 0 ? this.roomOn(node, predecessor) : candidate.room;
        if (shortage !== null || this.ruleAgainst(node, wish)) continue;
        const avoided = Number(avoidedNodeIds?.includes(node.id) ?? false) + Number(this.outgoing.has(node.id));
        const wished = node.id === preferredNodeId ? -1 : avoided;
        const [cost, dislike, fit] = [this.spread.of(node), -candidate.liking, -fill * this.packing];
        const rank: Rank = this.affinityLeads
          ? [wished, dislike, cost, copies, fit]
          : [wished, cost, dislike, copies, fit];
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

  private roomOn(node: Node, leaving?: readonly Allocation[]): Room {
    return roomOn(this.state, node, this.group, this.resources, leaving);
  }

  /** A copy that is awaited on this node, and whose room no other replacement has a claim to. At most one. */
  private predecessorOn(node: Node, { awaited }: Wish): readonly Allocation[] {
    const found = awaited?.find(({ id, nodeId }) => nodeId === node.id && !isClaimed(this.state, id));
    return found ? [found] : NOBODY;
  }

  /** It could go wherever any other copy could. */
  private isPlain({ onlyNodeId, awaited, replaces }: Wish): boolean {
    return !onlyNodeId && !awaited?.length && !replaces && !this.hasVolumes;
  }

  private allowedFor({ onlyNodeId }: Wish): Iterable<Candidate> {
    return onlyNodeId ? [this.candidates.get(onlyNodeId) ?? []].flat() : this.candidates.values();
  }

  /** The rule, other than room, that keeps the copy off a candidate. */
  private ruleAgainst(node: Node, { slot = 0, awaited }: Pick<Wish, 'slot' | 'awaited'>): string | null {
    return (
      this.distinct.brokenBy(node) ??
      (this.hasVolumes ? volumeProblem(this.state, node, this.group, slot, awaited) : null)
    );
  }
}
