import { hasEnded, isLive, type Allocation } from '../allocation/model.js';
import { jobKey, type JobIdentity } from '../job/model.js';
import type { GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import type { State } from '../state/state.js';
import type { Candidates } from './candidates.js';
import { DistinctRules } from './distinct.js';
import { SpreadCosts } from './spread.js';
import { Tally } from './tally.js';

/** Copies may share a node freely while losing it would cost no more than this part of their group. */
const HARMLESS_SHARE = 1 / 50;

/** Where a job's copies are, as one group's spread, crowding and distinct rules count them. */
export class Layout {
  readonly distinct: DistinctRules;
  readonly spread: SpreadCosts;
  private readonly copiesByNode = new Tally();
  private readonly harmlessCopies: number;

  constructor(
    private readonly state: State,
    identity: JobIdentity,
    job: JobSpec,
    private readonly group: GroupSpec,
    candidates: Candidates,
  ) {
    this.harmlessCopies = Math.max(1, Math.floor(group.Count * HARMLESS_SHARE));
    this.distinct = new DistinctRules(job, group);
    const spreads = [...job.Spreads, ...group.Spreads];
    this.spread = new SpreadCosts(spreads, spreads.length > 0 ? candidates.all().map(({ node }) => node) : []);
    for (const alloc of state.allocationsByJob.view(jobKey(identity))) {
      if (alloc.jobCreateIndex === identity.jobCreateIndex && !hasEnded(alloc)) this.count(alloc);
    }
  }

  /** Zero while one more copy on the node is harmless. */
  crowding(node: Node): number {
    return Math.floor(this.copiesByNode.of(node.id) / this.harmlessCopies);
  }

  /** The part of the group that is on the node. */
  shareOn(node: Node): number {
    return Math.min(1, this.copiesByNode.of(node.id) / Math.max(1, this.group.Count));
  }

  /** Takes note of a copy that has come to a node, perhaps to take over from another. */
  count(alloc: Allocation, replaces?: Allocation): void {
    if (replaces) this.countAsStaying(replaces, -1);
    this.countOnHost(alloc, 1);
    this.countAsStaying(alloc, 1);
  }

  /** Looks at the layout as it will be once `awaited` have exited, and `replaces` has been taken over from. */
  without<T>({ awaited = [], replaces }: { awaited?: readonly Allocation[]; replaces?: Allocation }, look: () => T): T {
    const shift = (step: 1 | -1): void => {
      if (replaces) this.countAsStaying(replaces, step);
      for (const alloc of awaited) this.countOnHost(alloc, step);
    };
    shift(-1);
    const seen = look();
    shift(1);
    return seen;
  }

  private countOnHost(alloc: Allocation, step: 1 | -1): void {
    const node = this.distinct.isEmpty ? undefined : this.state.nodes.get(alloc.nodeId);
    if (node) this.distinct.add(alloc, node, step, 'hosts');
  }

  private countAsStaying(alloc: Allocation, step: 1 | -1): void {
    if (!isLive(alloc) || alloc.migration || alloc.status === 'unknown') return;
    const successor = this.state.allocations.get(alloc.nextId);
    if (successor && isLive(successor)) return;
    const isOwn = alloc.group === this.group.Name;
    if (isOwn) this.copiesByNode.add(alloc.nodeId, step);
    const node = this.distinct.isEmpty && this.spread.isEmpty ? undefined : this.state.nodes.get(alloc.nodeId);
    if (!node) return;
    this.distinct.add(alloc, node, step, 'properties');
    if (isOwn) this.spread.add(node, step);
  }
}
