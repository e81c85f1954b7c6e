import { hasEnded, type Allocation } from '../allocation/model.js';
import { minus, NO_RESOURCES, plus, type Resources } from '../resources/resources.js';
import type { Lookup } from './table.js';

function heldBy({ resources, inherits, waitsFor }: Allocation): Resources {
  return inherits.reduce(
    (held, from) => (waitsFor.includes(from.allocId) ? minus(held, from.resources) : held),
    resources,
  );
}

/** True of most changes, which are reports. */
function holdsTheSame(a: Allocation, b: Allocation): boolean {
  return a.resources === b.resources && a.waitsFor === b.waitsFor && !hasEnded(a) === !hasEnded(b);
}

/** What the allocations that have not ended hold on each node. */
export class Usage implements Lookup<Allocation> {
  private readonly byNode = new Map<string, Resources>();

  constructor(private readonly onChange: (nodeId: string) => void) {}

  of(nodeId: string): Resources {
    return this.byNode.get(nodeId) ?? NO_RESOURCES;
  }

  update(_key: string, before: Allocation | undefined, after: Allocation | undefined): void {
    if (before && after && holdsTheSame(before, after)) return;
    if (before && !hasEnded(before)) this.set(before.nodeId, minus(this.of(before.nodeId), heldBy(before)));
    if (after && !hasEnded(after)) this.set(after.nodeId, plus(this.of(after.nodeId), heldBy(after)));
  }

  private set(nodeId: string, used: Resources): void {
    if (used.cpuMhz + used.memoryMiB + used.diskMiB === 0) this.byNode.delete(nodeId);
    else this.byNode.set(nodeId, used);
    this.onChange(nodeId);
  }
}
