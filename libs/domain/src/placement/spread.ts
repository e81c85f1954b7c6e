import { resolveTarget } from '../constraint/index.js';
import type { Spread } from '../jobspec/index.js';
import type { Node } from '../node/model.js';
import { Tally } from './tally.js';

/** The share of a value that is due none, or of a node that lacks the attribute: used only as a last resort. */
const LAST_RESORT_SHARE = 1e-6;
const OTHERS = '*';

interface Bucket {
  readonly name: string;
  readonly share: number;
}

/** One `spread` block: which bucket each node is in, and how many copies each bucket holds. */
class Dimension {
  private readonly copies = new Tally();
  private readonly byValue = new Map<string | undefined, Bucket>();
  private readonly evenShare: number;
  /** Those that have a candidate in them. */
  private readonly offered: Bucket[];

  constructor(
    private readonly spread: Spread,
    nodes: readonly Node[],
  ) {
    const values = new Set(nodes.map((node) => resolveTarget(spread.Attribute, node)));
    this.evenShare = 1 / Math.max(1, values.size);
    const buckets = [...values].map((value) => this.bucketFor(value));
    this.offered = [...new Map(buckets.map((bucket) => [bucket.name, bucket])).values()];
  }

  add(node: Node, step: number): void {
    this.copies.add(this.bucketOf(node).name, step);
  }

  cost(node: Node): number {
    return this.costIn(this.bucketOf(node));
  }

  lowestCost(): number {
    return this.offered.reduce((lowest, bucket) => Math.min(lowest, this.costIn(bucket)), Infinity);
  }

  // Highest averages, as in sharing out seats: always taking the lowest quotient approaches the shares best.
  private costIn({ name, share }: Bucket): number {
    return (this.spread.Weight * (this.copies.of(name) + 0.5)) / Math.max(share, LAST_RESORT_SHARE);
  }

  private bucketOf(node: Node): Bucket {
    const value = resolveTarget(this.spread.Attribute, node);
    let bucket = this.byValue.get(value);
    if (!bucket) this.byValue.set(value, (bucket = this.bucketFor(value)));
    return bucket;
  }

  private bucketFor(value: string | undefined): Bucket {
    const targets = this.spread.SpreadTarget;
    if (value === undefined) return { name: 'missing', share: 0 };
    if (targets.length === 0) return { name: `=${value}`, share: this.evenShare };
    const named = targets.find((target) => target.Value === value);
    if (named) return { name: `=${value}`, share: named.Percent / 100 };
    const rest = 100 - targets.reduce((sum, target) => sum + target.Percent, 0);
    return { name: OTHERS, share: (targets.find((target) => target.Value === OTHERS)?.Percent ?? rest) / 100 };
  }
}

/** What one more copy on a node would cost a group's spread. Moving a copy to a cheaper node always improves it. */
export class SpreadCosts {
  private readonly dimensions: Dimension[];

  constructor(spreads: readonly Spread[], nodes: readonly Node[]) {
    this.dimensions = spreads.map((spread) => new Dimension(spread, nodes));
  }

  get isEmpty(): boolean {
    return this.dimensions.length === 0;
  }

  add(node: Node, step: 1 | -1): void {
    for (const dimension of this.dimensions) dimension.add(node, step);
  }

  /** No candidate costs less. */
  lowest(): number {
    return this.dimensions.reduce((cost, dimension) => cost + dimension.lowestCost(), 0);
  }

  of(node: Node): number {
    let cost = 0;
    for (const dimension of this.dimensions) cost += dimension.cost(node);
    return cost;
  }
}
