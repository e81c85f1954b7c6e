/** Counts by name. */
export class Tally {
  private readonly counts = new Map<string, number>();

  of(name: string): number {
    return this.counts.get(name) ?? 0;
  }

  add(name: string, step = 1): void {
    this.counts.set(name, this.of(name) + step);
  }

  /** Sorted, so that equal tallies compare equal. */
  entries(): [string, number][] {
    return [...this.counts].sort(([a], [b]) => (a < b ? -1 : 1));
  }
}
