import { Authorizer } from '#libs/domain';
import type { Caller, Pass } from '../http/index.js';

/** A timer cannot wait longer than 24 days. */
const MAX_REVIEW_INTERVAL_MS = 60_000;

const NOBODY: Caller = { name: 'nobody', acl: new Authorizer([]), secret: '' };

/** The permission of one request, for as long as that lasts. */
export class OpenPass implements Pass {
  caller = NOBODY;
  private readonly revoking = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private isWatched = false;

  /** `judge` answers by the present state, and throws a refusal. `secret` is null while it has yet to come. */
  constructor(
    private secret: string | null,
    private readonly judge: (secret: string) => Caller,
    private readonly nowMs: () => number,
  ) {
    if (secret !== null) this.caller = judge(secret);
  }

  get revoked(): AbortSignal {
    return this.revoking.signal;
  }

  present(secret: string): void {
    this.secret = secret || (this.secret ?? '');
    this.confirm();
  }

  confirm(): void {
    this.review();
    this.revoked.throwIfAborted();
  }

  review(): void {
    if (this.secret === null || this.revoked.aborted) return;
    try {
      this.caller = this.judge(this.secret);
      this.setTimer();
    } catch (refusal) {
      this.caller = NOBODY;
      this.revoking.abort(refusal);
    }
  }

  /** While it is watched, it is revoked at the moment that its token expires. */
  setWatched(isWatched: boolean): void {
    this.isWatched = isWatched;
    this.setTimer();
  }

  private setTimer(): void {
    clearTimeout(this.timer);
    const expiresAtMs = this.caller.token?.expiresAtMs ?? null;
    if (!this.isWatched || expiresAtMs === null) return;
    const leftMs = Math.max(expiresAtMs - this.nowMs(), 1);
    this.timer = setTimeout(() => this.review(), Math.min(leftMs, MAX_REVIEW_INTERVAL_MS));
  }
}
