import { TooManyReads } from '../errors.js';

/** Each costs a socket and a few kilobytes. */
export const MAX_BLOCKED_READS = 10_000;
/** A read that more than this has overtaken simply reads again. The newest batch is remembered whatever its size. */
const REMEMBERED = { batches: 32, keys: 20_000 };

/** What a read saw: the keys that it depends on, and the index of the moment. */
export interface Seen {
  readonly watchKeys: ReadonlySet<string>;
  readonly position: number;
}

/** Wakes blocked reads by key. */
export class Watches {
  private readonly byKey = new Map<string, Set<() => void>>();
  private readonly blocked = new Set<() => void>();
  private readonly recent: { to: number; keys: ReadonlySet<string> }[] = [];
  /** Nothing is known of which keys changed up to here. */
  private forgottenUpTo = 0;

  constructor(private readonly limit = MAX_BLOCKED_READS) {}

  get size(): number {
    return this.blocked.size;
  }

  /** Resolves once one of the keys may have changed since it was seen, the time is up, or the signal aborts. */
  wait(seen: Seen, timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.changedSince(seen)) return Promise.resolve();
    if (this.blocked.size >= this.limit) {
      return Promise.reject(new TooManyReads(`This API holds ${this.limit} blocking queries already; try again`));
    }
    return new Promise((resolve) => {
      const release = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', release);
        stopListening();
        resolve();
      };
      const timer = setTimeout(release, timeoutMs);
      signal.addEventListener('abort', release);
      const stopListening = this.listen(seen.watchKeys, release);
    });
  }

  /** Calls `listener` whenever one of the keys may have changed, until the result is called. */
  listen(watchKeys: ReadonlySet<string>, listener: () => void): () => void {
    this.blocked.add(listener);
    for (const key of watchKeys) this.byKey.set(key, (this.byKey.get(key) ?? new Set()).add(listener));
    return () => {
      this.blocked.delete(listener);
      for (const key of watchKeys) {
        const waiting = this.byKey.get(key);
        if (waiting?.delete(listener) && waiting.size === 0) this.byKey.delete(key);
      }
    };
  }

  isWatched(key: string): boolean {
    return this.blocked.size > 0 && this.byKey.has(key);
  }

  /** These keys have changed, and can be read as of `to`. */
  wake(to: number, keys: ReadonlySet<string>): void {
    this.recent.push({ to, keys });
    while (this.remembersTooMuch()) this.forgottenUpTo = this.recent.shift()?.to ?? to;
    for (const key of keys.size < this.byKey.size ? keys : this.byKey.keys()) {
      if (keys.has(key)) for (const release of this.byKey.get(key) ?? []) release();
    }
  }

  /** Anything may have changed up to `to`. */
  wakeAll(to: number): void {
    this.recent.length = 0;
    this.forgottenUpTo = to;
    for (const release of this.blocked) release();
  }

  /** Closes the gap between the moment that a read saw and the moment that it begins to wait. */
  changedSince({ watchKeys, position }: Seen): boolean {
    if (position < this.forgottenUpTo) return true;
    for (const { to, keys } of this.recent) {
      if (to > position) for (const key of watchKeys) if (keys.has(key)) return true;
    }
    return false;
  }

  private remembersTooMuch(): boolean {
    const { length } = this.recent;
    const keyCount = this.recent.reduce((sum, { keys }) => sum + keys.size, 0);
    return length > REMEMBERED.batches || (length > 1 && keyCount > REMEMBERED.keys);
  }
}
