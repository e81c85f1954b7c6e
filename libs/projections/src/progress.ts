import { ProjectionUnavailable } from './errors.js';

/** Rides out PGlite's first start and a short rebuild, and still answers before a client gives up. */
export const READ_WAIT_MS = 15_000;

interface Waiter {
  readonly index: number;
  readonly settle: (error?: Error) => void;
}

/** How far the database can be read, and the reads that wait for more. */
export class Progress {
  /** The last commit that the database was known to hold, however much that is doubted now. */
  reached = 0;
  private index = -1;
  private delay: string | null = 'the database is starting';
  private outage: string | null = null;
  private readonly waiters = new Set<Waiter>();

  /** Why reads cannot be answered at once, if they cannot. */
  get problem(): string | null {
    return this.outage ?? this.delay;
  }

  /** Throws `ProjectionUnavailable` during an outage. */
  assertUp(): void {
    if (this.outage !== null) throw unavailable(this.outage);
  }

  /** Resolves once the database holds this commit. */
  async reach(index: number): Promise<void> {
    this.assertUp();
    if (this.index >= index) return;
    await new Promise<void>((resolve, reject) => {
      const settle = (error?: Error): void => {
        clearTimeout(timer);
        this.waiters.delete(waiter);
        if (error) reject(error);
        else resolve();
      };
      const waiter = { index, settle };
      const timer = setTimeout(() => settle(unavailable(this.delay ?? 'the database is behind the log')), READ_WAIT_MS);
      this.waiters.add(waiter);
    });
  }

  advance(index: number): void {
    this.index = this.reached = index;
    this.delay = this.outage = null;
    for (const waiter of this.waiters) if (waiter.index <= index) waiter.settle();
  }

  /** Reads wait from now on, until the next `advance`. */
  doubt(): void {
    this.index = -1;
  }

  /** The database works, but is far behind. */
  postpone(reason: string): void {
    this.doubt();
    this.delay = reason;
    this.outage = null;
  }

  /** Reads fail at once from now on. */
  interrupt(reason: string): void {
    this.doubt();
    this.outage = reason;
    for (const waiter of this.waiters) waiter.settle(unavailable(reason));
  }
}

export function unavailable(reason: string): ProjectionUnavailable {
  return new ProjectionUnavailable(`Reads are unavailable: ${reason}`);
}
