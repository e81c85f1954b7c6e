import type { Verdict } from './receipt.js';

/** Some 15 MB, and two minutes of the heartbeats of 4,000 foreign nodes, or days of those of a few. */
const MAX_REMEMBERED = 100_000;

/** A heartbeat that changes nothing, and so stays out of the log. */
export interface Pulse {
  /** Its message's. */
  readonly key: string;
  readonly verdict: Verdict;
  /** The node to vouch for, unless it was refused or is a repeat. */
  readonly nodeId: string | null;
}

/** The verdicts on the latest pulses, so that a repeat is not taken for a sign of life. */
export class Pulses {
  // Two generations, since dropping a Map's oldest key one at a time gets slow.
  private newer = new Map<string, Verdict>();
  private older = new Map<string, Verdict>();

  recall(key: string): Verdict | undefined {
    return this.newer.get(key) ?? this.older.get(key);
  }

  remember({ key, verdict }: Pulse): void {
    if (this.newer.size >= MAX_REMEMBERED / 2) [this.older, this.newer] = [this.newer, new Map()];
    this.newer.set(key, verdict);
  }
}
