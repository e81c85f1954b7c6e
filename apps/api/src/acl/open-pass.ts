import type { Caller, Pass } from '../http/index.js';

/** A timer cannot wait longer than 24 days, and does not follow a clock that is set. */
const MAX_REVIEW_INTERVAL_MS = 60_000;

/** The permission of one request, for as long as that lasts. */
export class OpenPass implements Pass {
  caller: Caller;
  private readonly revoking = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  /** `judge` answers by the present state, and throws a refusal. */
  constructor(private readonly judge: () => Caller) {
    this.caller = judge();
  }

  get revoked(): AbortSignal {
    return this.revoking.signal;
  }

  confirm(): void {
    this.review();
    this.revoked.throwIfAborted();
  }

  review(): void {
    try {
      this.caller = this.judge();
    } catch (refusal) {
      this.revoking.abort(refusal);
    }
  }

  watchExpiry(nowMs: () => number): void {
    const expiresAtMs = this.caller.token?.expiresAtMs ?? null;
    if (expiresAtMs === null || this.revoked.aborted) return;
    const look = (): void => {
      this.review();
      this.watchExpiry(nowMs);
    };
    this.timer = setTimeout(look, Math.min(Math.max(expiresAtMs - nowMs(), 1), MAX_REVIEW_INTERVAL_MS));
  }

  close(): void {
    clearTimeout(this.timer);
  }
}
