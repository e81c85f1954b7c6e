import { TooManyReads } from '../errors.js';

/** Once the queue is this far behind, a newcomer is refused at once rather than kept waiting in vain. */
const MAX_BACKLOG_MS = 3000;
/** Long enough for thousands of blocking queries that wake together. */
const MAX_WAIT_MS = 15_000;

interface Waiter {
  readonly sinceMs: number;
  readonly start: () => void;
  readonly refuse: (error: Error) => void;
}

const tooBusy = (): Error => new TooManyReads('Too many reads are waiting for the database; try again');

/** Lets a fixed number of tasks run at once, and the rest in order of arrival. Its callers bound the queue's length. */
export class Slots {
  private readonly queue = new Set<Waiter>();

  constructor(private free: number) {}

  /** Throws `TooManyReads`. */
  async run<Value>(task: () => Promise<Value>): Promise<Value> {
    if (this.free > 0) this.free--;
    else await this.wait();
    try {
      return await task();
    } finally {
      this.handOn();
    }
  }

  private wait(): Promise<void> {
    const sinceMs = performance.now();
    const [oldest] = this.queue;
    if (oldest && sinceMs - oldest.sinceMs > MAX_BACKLOG_MS) throw tooBusy();
    return new Promise((start, refuse) => this.queue.add({ sinceMs, start, refuse }));
  }

  private handOn(): void {
    for (const next of this.queue) {
      this.queue.delete(next);
      if (performance.now() - next.sinceMs <= MAX_WAIT_MS) return next.start();
      next.refuse(tooBusy());
    }
    this.free++;
  }
}
