/** The kernel takes a smaller one at once, whether or not its client reads. */
export const LARGE_ANSWER_LENGTH = 32 * 1024;
export const MAX_UNSENT_BYTES = 128 * 1024 * 1024;

export interface HeldAnswer {
  readonly bytes: Buffer;
  readonly release: () => void;
}

interface Shared {
  readonly text: string;
  readonly bytes: Buffer;
  holders: number;
}

/** The large answers that clients have yet to read. */
export class UnsentAnswers {
  private unsentBytes = 0;
  /** Blocking queries that wake together are given the same text, one after another, and share one copy of it. */
  private latest: Shared | null = null;

  constructor(private readonly maxBytes = MAX_UNSENT_BYTES) {}

  /** Null if there is no room. An answer that is larger than the limit goes out alone. */
  hold(text: string, mayRefuse: boolean): HeldAnswer | null {
    let shared = this.latest;
    if (shared?.text !== text) {
      if (mayRefuse && this.unsentBytes > 0 && this.unsentBytes + text.length > this.maxBytes) return null;
      shared = this.latest = { text, bytes: Buffer.from(text), holders: 0 };
      this.unsentBytes += shared.bytes.length;
    }
    const held = shared;
    held.holders++;
    return { bytes: held.bytes, release: () => this.release(held) };
  }

  private release(shared: Shared): void {
    if (--shared.holders > 0) return;
    this.unsentBytes -= shared.bytes.length;
    if (this.latest === shared) this.latest = null;
  }
}
