import type { Affinity, GroupSpec, JobSpec } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { isOpenTo, type Capacity } from '../state/capacity.js';
import type { State } from '../state/state.js';
import { affinitiesOf, liking } from './affinity.js';
import { unmetAmongNodes } from './feasibility.js';

/** A node that suits the group, room apart. */
export interface Candidate {
  readonly node: Node;
  readonly liking: number;
  outOfPorts: boolean;
}

/** Which nodes suit a group. A node is judged only when a search comes to it, and then only once. */
export class Candidates {
  /** The ready, eligible nodes in the job's pool and datacenters. */
  readonly open: readonly Capacity[];
  private readonly affinities: readonly Affinity[];
  private readonly unmetBy: (node: Node) => string | null;
  private readonly verdicts = new Map<Capacity, Candidate | string>();

  constructor(
    private readonly state: State,
    private readonly job: JobSpec,
    group: GroupSpec,
  ) {
    this.open = state.capacities.openTo(job);
    this.affinities = affinitiesOf(job, group);
    this.unmetBy = unmetAmongNodes(job, group);
  }

  /** For one of the open nodes: the candidate, or what it lacks. */
  judge(capacity: Capacity): Candidate | string {
    let verdict = this.verdicts.get(capacity);
    if (verdict === undefined) {
      const { node } = capacity;
      verdict = this.unmetBy(node) ?? {
        node,
        liking: liking(this.affinities, node),
        outOfPorts: false,
      };
      this.verdicts.set(capacity, verdict);
    }
    return verdict;
  }

  isOpen(nodeId: string): boolean {
    const capacity = this.state.capacities.of(nodeId);
    return capacity !== undefined && isOpenTo(this.job, capacity.node);
  }

  withId(nodeId: string): Candidate | undefined {
    const capacity = this.state.capacities.of(nodeId);
    const verdict = capacity && isOpenTo(this.job, capacity.node) ? this.judge(capacity) : undefined;
    return typeof verdict === 'object' ? verdict : undefined;
  }

  all(): Candidate[] {
    return this.open.map((capacity) => this.judge(capacity)).filter((verdict) => typeof verdict === 'object');
  }

  /** From -1 to 1. */
  affinityOf(nodeId: string): number {
    const weight = this.affinities.reduce((sum, { Weight }) => sum + Math.abs(Weight), 0);
    return weight === 0 ? 0 : (this.withId(nodeId)?.liking ?? 0) / weight;
  }

  /** No candidate is liked more. */
  greatestLiking(): number {
    return this.affinities.length === 0 ? 0 : this.all().reduce((most, each) => Math.max(most, each.liking), -Infinity);
  }
}
