/** The expiry of each command that was answered and could still be repeated, in commit order. */
export class Answered {
  private readonly expiries = new Map<string, number>();
  /** Kept between calls, since a new iterator would step over every entry that was deleted before it. */
  private ids = this.expiries.keys();
  private oldestId: string | undefined;
  private lastExpiry = 0;

  get size(): number {
    return this.expiries.size;
  }

  has(commandId: string): boolean {
    return this.expiries.has(commandId);
  }

  get(commandId: string): number | undefined {
    return this.expiries.get(commandId);
  }

  set(commandId: string, expiry: number): void {
    this.expiries.set(commandId, expiry);
    this.lastExpiry = Math.max(this.lastExpiry, expiry);
  }

  [Symbol.iterator](): Iterator<[commandId: string, expiry: number]> {
    return this.expiries.entries();
  }

  /** Whether a commit at this time would forget them all. */
  haveAllExpired(timeMs: number): boolean {
    return this.lastExpiry < timeMs;
  }

  /** Stops at the oldest that has not expired. */
  forgetExpired(timeMs: number): void {
    while (this.expiries.size > 0) {
      const commandId = (this.oldestId ??= this.ids.next().value ?? '');
      if ((this.expiries.get(commandId) ?? 0) >= timeMs) return;
      this.expiries.delete(commandId);
      this.oldestId = undefined;
    }
    // The old one holds on to the map's storage at its largest.
    this.ids = this.expiries.keys();
  }
}
