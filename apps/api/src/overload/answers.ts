/** The kernel takes a smaller one at once, whether or not its client reads. */
export const LARGE_ANSWER_LENGTH = 32 * 1024;
export const MAX_UNSENT_BYTES = 128 * 1024 * 1024;

export interface HeldAnswer {
  readonly bytes: Buffer;
  readonly release: () => void;
}

/** The large answers that clients have yet to read. */
export class UnsentAnswers {
  private unsentBytes = 0;
  /** Those who are given the same answer share one copy of it. */
  private readonly holders = new Map<Buffer, number>();

  constructor(private readonly maxBytes = MAX_UNSENT_BYTES) {}

  /** Null if there is no room. An answer that is larger than the limit goes out alone. */
  hold(answer: string | Buffer, mayRefuse: boolean): HeldAnswer | null {
    const holders = typeof answer === 'string' ? 0 : (this.holders.get(answer) ?? 0);
    if (holders === 0 && mayRefuse && this.unsentBytes > 0 && this.unsentBytes + answer.length > this.maxBytes)
      return null;
    const bytes = typeof answer === 'string' ? Buffer.from(answer) : answer;
    if (holders === 0) this.unsentBytes += bytes.length;
    this.holders.set(bytes, holders + 1);
    return { bytes, release: () => this.release(bytes) };
  }

  private release(bytes: Buffer): void {
    const holders = (this.holders.get(bytes) ?? 1) - 1;
    if (holders > 0) return void this.holders.set(bytes, holders);
    this.holders.delete(bytes);
    this.unsentBytes -= bytes.length;
  }
}
