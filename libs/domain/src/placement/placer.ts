import type { Allocation, Census, Placement, Port, Scores } from '../allocation/model.js';
import type { PlacementFailure } from '../evaluation/model.js';
import { outgoingNodeIds } from '../fleet/roster.js';
import type { JobIdentity } from '../job/model.js';
import { groupResources, type GroupSpec, type JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { shortOf, type Resources } from '../resources/resources.js';
import { algorithmIn, schedulerOf } from '../scheduler/settings.js';
import { byId } from '../state/order.js';
import type { State } from '../state/state.js';
import { affinityLeads } from './affinity.js';
import { Candidates, type Candidate } from './candidates.js';
import { byDatacenter, Exclusions } from './census.js';
import { sizeOfPool } from './feasibility.js';
import { Layout } from './layout.js';
import { assignPorts } from './ports.js';
import { evictionOn, mildestFirst } from './preemption.js';
import { fillOf, inheritance, isClaimed, roomOn } from './room.js';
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

/** Lower is better. Spread and affinity come first, then crowding, then the fullest or emptiest node. */
type Rank = readonly [wish: number, heavier: number, lighter: number, crowding: number, fit: number];

interface Ranked {
  readonly candidate: Candidate;
  readonly rank: Rank;
}

function beforeFit(a: Rank, b: Rank): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3];
}

/** A tie goes to the lower node id. */
function better(a: Ranked | undefined, b: Ranked | undefined): Ranked | undefined {
  if (!a || !b) return a ?? b;
  const order = beforeFit(a.rank, b.rank) || a.rank[4] - b.rank[4] || byId(a.candidate.node, b.candidate.node);
  return order <= 0 ? a : b;
}

function rounded(score: number): number {
  return Math.round(score * 1000) / 1000;
}

/** Finds nodes for copies of one group, at one version, one after another. */
export class Placer {
  readonly resources: Resources;
  readonly census: Census;
  private readonly candidates: Candidates;
  private readonly layout: Layout;
  private readonly outgoing: ReadonlySet<string>;
  /** 1 to prefer the fullest node, and -1 the emptiest. */
  private readonly packing: number;
  private readonly affinityLeads: boolean;
  private readonly greatestLiking: number;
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
    this.candidates = new Candidates(state, job, group);
    this.census = { nodesInPool: sizeOfPool(state, job.NodePool), available: byDatacenter(this.candidates.open) };
    this.layout = new Layout(state, identity, job, group, this.candidates);
    this.outgoing = outgoingNodeIds(state);
    this.packing = algorithmIn(state, job.NodePool) === 'spread' ? -1 : 1;
    this.affinityLeads = affinityLeads(job, group);
    this.greatestLiking = this.candidates.greatestLiking();
    this.hasVolumes = Object.keys(group.Volumes).length > 0;
  }

  /** How many ready, eligible nodes the job's pool and datacenters have. */
  get nodesEvaluated(): number {
    return this.candidates.open.length;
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
    const allowed = wish.onlyNodeId ? [this.candidates.withId(wish.onlyNodeId) ?? []].flat() : this.candidates.all();
    const open = this.layout.without(wish, () =>
      allowed.filter(({ node, outOfPorts }) => !outOfPorts && !this.ruleAgainst(node, wish)),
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

  /** How the node of a spot stands, for the record. Ask before the copy is placed. */
  scoresOf(node: Node, wish: Wish): Scores {
    const { state, layout, candidates } = this;
    const fill = Math.min(1, roomOn(state, node, this.group, this.resources, this.predecessorOn(node, wish)).fill);
    const scores: Scores = { fit: rounded(this.packing > 0 ? fill : 1 - fill) };
    layout.without(wish, () => {
      const share = rounded(layout.shareOn(node));
      const affinity = rounded(candidates.affinityOf(node.id));
      const cost = layout.spread.of(node);
      if (share > 0) scores.crowding = -share;
      if (affinity !== 0) scores.affinity = affinity;
      if (cost > 0) scores.spread = rounded(layout.spread.lowest() / cost);
    });
    if (this.avoidance(node, wish) > 0) scores.avoided = true;
    return scores;
  }

  /** Takes note of a copy that has come to a node, perhaps to take over from another. */
  count(alloc: Allocation, replaces?: Allocation): void {
    this.layout.count(alloc, replaces);
  }

  /** How `alloc` would stand on that node. */
  weigh(alloc: Allocation, node: Node): Weight {
    return this.layout.without({ replaces: alloc, awaited: [alloc] }, () => ({
      spreadCost: this.layout.spread.of(node),
      liking: this.affinityLeads ? (this.candidates.withId(node.id)?.liking ?? 0) : 0,
      broken: this.layout.distinct.brokenBy(node),
    }));
  }

  /** Why `unplaced` copies fit nowhere, or on none of `onlyNodeIds`. */
  explain(
    unplaced: number,
    { onlyNodeIds, slot }: { onlyNodeIds?: ReadonlySet<string>; slot?: number } = {},
  ): PlacementFailure {
    const { state, group, candidates } = this;
    const [filtered, exhausted] = [new Exclusions(), new Exclusions()];
    for (const capacity of candidates.open) {
      const { node } = capacity;
      const verdict = candidates.judge(capacity);
      if (typeof verdict === 'string') filtered.add(verdict, node);
      if (typeof verdict === 'string' || (onlyNodeIds && !onlyNodeIds.has(node.id))) continue;
      const broken = this.ruleAgainst(node, { slot });
      const shortage = verdict.outOfPorts
        ? 'network: no dynamic port is free'
        : roomOn(state, node, group, this.resources).shortage;
      if (broken) filtered.add(broken, node);
      else if (shortage) exhausted.add(shortage, node);
    }
    const away = [...(onlyNodeIds ?? [])].filter((id) => !candidates.isOpen(id));
    if (away.length > 0) filtered.byReason.add('its sticky volume is on a node that takes no work', away.length);
    const classes = { filtered: filtered.byClass.entries(), exhausted: exhausted.byClass.entries() };
    return {
      group: group.Name,
      unplaced,
      pool: this.job.NodePool,
      ...this.census,
      nodesEvaluated: this.nodesEvaluated,
      filtered: filtered.byReason.entries(),
      exhausted: exhausted.byReason.entries(),
      ...(classes.filtered.length + classes.exhausted.length > 0 && { classes }),
    };
  }

  private best(wish: Wish): Candidate | undefined {
    const { onlyNodeId, preferredNodeId, awaited = [] } = wish;
    const rankById = (nodeId: string): Ranked | undefined => this.rank(this.candidates.withId(nodeId), wish);
    return this.layout.without(wish, () => {
      if (onlyNodeId) return rankById(onlyNodeId);
      // The search may pass over these, since it knows neither the wish nor the room that will be freed.
      const special = [...awaited.map(({ nodeId }) => nodeId), ...(preferredNodeId ? [preferredNodeId] : [])];
      return special.map(rankById).reduce(better, this.search(wish));
    })?.candidate;
  }

  /** Once a node is as good as any can be but for its fit, only a better fit is worth a closer look. */
  private search(wish: Wish): Ranked | undefined {
    const { resources, packing, candidates } = this;
    const ideal = this.rankOf(0, this.layout.spread.lowest(), this.greatestLiking, 0, 0);
    let best: Ranked | undefined;
    let fitToBeat = Infinity;
    for (const { members } of this.state.capacities.shelvesFor(this.job).all()) {
      const fit = -fillOf(members[0], resources) * packing;
      if (fit > fitToBeat || shortOf(members[0], resources) !== null) continue;
      for (const capacity of members) {
        const verdict = candidates.judge(capacity);
        if (typeof verdict === 'string' || (best && this.cannotBeat(best, verdict, fit))) continue;
        const ranked = this.rank(verdict, wish);
        best = better(best, ranked);
        if (!best || !ranked || beforeFit(ranked.rank, ideal) > 0) continue;
        fitToBeat = best.rank[4];
        break;
      }
    }
    return best;
  }

  /** By what is cheap to know of it, and hoping the best of the rest. */
  private cannotBeat(best: Ranked, candidate: Candidate, fit: number): boolean {
    const { layout } = this;
    const { node, liking } = candidate;
    const rank = this.rankOf(0, layout.spread.of(node), liking, layout.crowding(node), fit);
    return better(best, { candidate, rank }) === best;
  }

  /** Undefined if the copy cannot go there. */
  private rank(candidate: Candidate | undefined, wish: Wish): Ranked | undefined {
    if (!candidate || candidate.outOfPorts) return undefined;
    const { node, liking } = candidate;
    const { shortage, fill } = roomOn(this.state, node, this.group, this.resources, this.predecessorOn(node, wish));
    if (shortage !== null || this.ruleAgainst(node, wish)) return undefined;
    const wished = node.id === wish.preferredNodeId ? -1 : this.avoidance(node, wish);
    const { layout } = this;
    return {
      candidate,
      rank: this.rankOf(wished, layout.spread.of(node), liking, layout.crowding(node), -fill * this.packing),
    };
  }

  private avoidance(node: Node, { avoidedNodeIds }: Wish): number {
    return Number(avoidedNodeIds?.includes(node.id) ?? false) + Number(this.outgoing.has(node.id));
  }

  private rankOf(wished: number, spreadCost: number, liking: number, crowding: number, fit: number): Rank {
    return this.affinityLeads
      ? [wished, -liking, spreadCost, crowding, fit]
      : [wished, spreadCost, -liking, crowding, fit];
  }

  /** A copy that is awaited on this node, and whose room no other replacement has a claim to. At most one. */
  private predecessorOn(node: Node, { awaited }: Wish): readonly Allocation[] {
    const found = awaited?.find(({ id, nodeId }) => nodeId === node.id && !isClaimed(this.state, id));
    return found ? [found] : [];
  }

  /** It could go wherever any other copy could. */
  private isPlain({ onlyNodeId, awaited, replaces }: Wish): boolean {
    return !onlyNodeId && !awaited?.length && !replaces && !this.hasVolumes;
  }

  /** The rule, other than room, that keeps the copy off a candidate. */
  private ruleAgainst(node: Node, { slot = 0, awaited }: Pick<Wish, 'slot' | 'awaited'>): string | null {
    return (
      this.layout.distinct.brokenBy(node) ??
      (this.hasVolumes ? volumeProblem(this.state, node, this.group, slot, awaited) : null)
    );
  }
}
