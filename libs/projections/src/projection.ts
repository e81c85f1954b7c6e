import { DatabaseFailure, TooManyReads } from './errors.js';
import { unavailable } from './progress.js';
import { Projector, type ProjectorOptions } from './projector.js';
import { Reader } from './reader.js';
import { Slots } from './slots.js';
import { readPosition } from './store.js';
import { MAX_BLOCKED_READS, type Seen } from './watches.js';

/** Room for every blocked read to wake at once, and as many again. */
const MAX_PENDING_READS = 2 * MAX_BLOCKED_READS;
/** A restart of Postgres costs a read one attempt, and an emptied database another. */
const READ_ATTEMPTS = 3;

export interface Reading<Value> extends Seen {
  readonly value: Value;
  /** The last change to what was read: the answer's `X-Nomad-Index`. */
  readonly index: number;
}

/** A region's read side: a database that follows the log, and reads that see all that the replica has. */
export class Projection {
  /** Resolves if the database belongs to another log or release. Outages are waited out instead. */
  readonly failed: Promise<Error>;
  private readonly projector: Projector;
  private readonly slots: Slots;
  private pendingReads = 0;

  /** Starts at once, without waiting for the database. */
  constructor(private readonly options: ProjectorOptions) {
    this.projector = new Projector(options);
    this.failed = this.projector.failed;
    this.slots = new Slots(options.database.readSlots);
  }

  /** Why a read would fail or be slow now, as far as is known without trying one. */
  get problem(): string | null {
    return this.projector.progress.problem;
  }

  get load(): { backlogRows: number; blockedReads: number } {
    return { backlogRows: this.projector.backlogRows, blockedReads: this.projector.watches.size };
  }

  /**
   * Runs `work`, perhaps more than once, at a moment no older than the replica is now.
   * Throws `ProjectionUnavailable` or `TooManyReads`.
   */
  async read<Value>(work: (reader: Reader) => Promise<Value>): Promise<Reading<Value>> {
    if (this.pendingReads >= MAX_PENDING_READS) {
      throw new TooManyReads(`${MAX_PENDING_READS} reads are waiting for the database already; try again`);
    }
    const { index } = this.options.log.state.position;
    this.pendingReads++;
    try {
      for (let attempt = 1; ; attempt++) {
        await this.projector.progress.reach(index);
        try {
          return await this.slots.run(() => this.attempt(index, work));
        } catch (error) {
          if (!(error instanceof DatabaseFailure)) throw error;
          this.projector.recheck();
          if (attempt === READ_ATTEMPTS) throw unavailable(`the database cannot be used (${error.message})`);
        }
      }
    } finally {
      this.pendingReads--;
    }
  }

  /** Resolves once what a read saw may have changed, the time is up, or the signal aborts. Throws `TooManyReads`. */
  changed(seen: Seen, timeoutMs: number, signal: AbortSignal): Promise<void> {
    return this.projector.watches.wait(seen, timeoutMs, signal);
  }

  /** Leaves the database open. */
  stop(): Promise<void> {
    return this.projector.stop();
  }

  private attempt<Value>(atLeast: number, work: (reader: Reader) => Promise<Value>): Promise<Reading<Value>> {
    const { log, database } = this.options;
    // An outage may have begun while this read queued.
    this.projector.progress.assertUp();
    return database.transaction('read', async (sql) => {
      const position = await readPosition(sql);
      if (position?.logId !== log.state.position.logId || position.index < atLeast) {
        throw new DatabaseFailure('it was emptied or replaced');
      }
      const reader = new Reader(sql);
      const value = await work(reader);
      return { value, index: reader.index, watchKeys: reader.watchKeys, position: position.index };
    });
  }
}
