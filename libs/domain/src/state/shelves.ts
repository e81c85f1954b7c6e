import type { Capacity } from './capacity.js';

/** Nodes of one size with the same room left, which a copy therefore fits equally well. */
export interface Shelf {
  readonly label: string;
  /** By id, and never empty. */
  readonly members: [Capacity, ...Capacity[]];
}

function labelOf({ cpuMhz, memoryMiB, diskMiB, totalCpuMhz, totalMemoryMiB }: Capacity): string {
  return `${cpuMhz} ${memoryMiB} ${diskMiB} ${totalCpuMhz} ${totalMemoryMiB}`;
}

/** Where the node is, or belongs. */
function placeAmong(members: readonly Capacity[], { node }: Capacity): number {
  let [low, high] = [0, members.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((members[middle]?.node.id ?? '') < node.id) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Some nodes, sorted by their room, so that a search weighs each kind of room once and not each node. */
export class Shelves {
  private readonly byLabel = new Map<string, Shelf>();
  private readonly shelfOf = new Map<Capacity, Shelf>();
  /** Moved only when someone looks, since most changes are undone and made again before that. */
  private readonly changed = new Set<Capacity>();

  constructor(capacities: readonly Capacity[]) {
    for (const capacity of capacities) this.shelve(capacity, labelOf(capacity));
  }

  /** In no particular order. */
  all(): Iterable<Shelf> {
    for (const capacity of this.changed) {
      const [shelf, label] = [this.shelfOf.get(capacity), labelOf(capacity)];
      if (!shelf || shelf.label === label) continue;
      if (shelf.members.length === 1) this.byLabel.delete(shelf.label);
      else shelf.members.splice(placeAmong(shelf.members, capacity), 1);
      this.shelve(capacity, label);
    }
    this.changed.clear();
    return this.byLabel.values();
  }

  noteChange(capacity: Capacity): void {
    this.changed.add(capacity);
  }

  private shelve(capacity: Capacity, label: string): void {
    let shelf = this.byLabel.get(label);
    if (shelf) shelf.members.splice(placeAmong(shelf.members, capacity), 0, capacity);
    else this.byLabel.set(label, (shelf = { label, members: [capacity] }));
    this.shelfOf.set(capacity, shelf);
  }
}
