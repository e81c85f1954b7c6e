import { DecodeError } from '#libs/domain';
import type { Sql } from './database/database.js';
import { DatabaseFailure, TooManyReads } from './errors.js';
import { Chronicler } from './history/chronicler.js';
import { HistoryReader } from './history/history-reader.js';
import { readHistoryPosition } from './history/store.js';
import { KeptAnswers } from './read/kept-answers.js';
import { KeptRows } from './read/kept-rows.js';
import { unavailable } from './progress.js';
import { Projector, type ProjectorOptions } from './write/projector.js';
import { Reader } from './read/reader.js';
import { Slots } from './read/slots.js';
import { SELECT_POSITION, type PositionRow } from './write/store.js';
import { MAX_BLOCKED_READS, type Seen } from './read/watches.js';

/** Room for every blocked read to wake at once, and as many again. */
const MAX_PENDING_READS = 2 * MAX_BLOCKED_READS;
/** A restart of Postgres costs a read one attempt, and an emptied database another. */
const READ_ATTEMPTS = 3;
/** However many streams are open, an ordinary read queues behind no more of their reads than this. */
const HISTORY_SLOTS = 2;
/** A kept answer is right whatever has become of the database, but only reads find that out, so one asks this often. */
const CONFIRM_EVERY_MS = 100;

export interface Reading<Value> extends Seen {
  readonly value: Value;
  /** The last change to what was read: the answer's `X-Nomad-Index`. */
  readonly index: number;
}

/** Lets a read be answered with an earlier one's value. */
export interface Keeping<Value> {
  /** The same for reads whose work is the same. */
  readonly name: string;
  readonly bytesOf: (value: Value) => number;
}

/** A region's read side: a database that follows the log, and reads that see all that the replica has. */
export class Projection {
  /** Resolves if the database belongs to another log or release. Outages are waited out instead. */
  readonly failed: Promise<Error>;
  private readonly projector: Projector;
  private readonly chronicler: Chronicler;
  private readonly slots: Slots;
  private readonly historySlots = new Slots(HISTORY_SLOTS);
  private readonly kept = new KeptAnswers<unknown>();
  private pendingReads = 0;
  private confirmedAtMs = -Infinity;
  private isConfirming = false;

  /** Starts at once, without waiting for the database. */
  constructor(private readonly options: ProjectorOptions) {
    this.projector = new Projector(options, this.kept.watches);
    this.chronicler = new Chronicler(options, this.projector);
    this.failed = this.projector.failed;
    this.slots = new Slots(options.database.readSlots);
  }

  /** Why a read would fail or be slow now, as far as is known without trying one. */
  get problem(): string | null {
    return this.projector.progress.problem;
  }

  /** How many of the replica's commits the database has yet to take in. */
  get lag(): { objects: number; history: number } {
    const behind = (reached: number): number => Math.max(this.options.log.state.position.index - reached, 0);
    return { objects: behind(this.projector.progress.reached), history: behind(this.chronicler.progress.reached) };
  }

  get load(): { backlogRows: number; blockedReads: number } {
    return {
      backlogRows: this.projector.backlogRows,
      blockedReads: this.projector.watches.size + this.chronicler.watches.size,
    };
  }

  /**
   * Runs `work`, perhaps more than once, at a moment no older than the replica is now.
   * Throws `ProjectionUnavailable` or `TooManyReads`.
   */
  read<Value>(work: (reader: Reader) => Promise<Value>, keeping?: Keeping<Value>): Promise<Reading<Value>> {
    const { index } = this.options.log.state.position;
    return this.persist(async () => {
      await this.projector.reach(index);
      return this.atOneMoment(index, async (sql, position) => {
        const kept = keeping && this.recall<Value>(keeping.name);
        if (kept) return kept;
        const reader = new Reader(sql, this.rowsAt(position));
        const value = await work(reader);
        const reading = { value, index: reader.index, watchKeys: reader.watchKeys, position };
        if (keeping) {
          const watchKeys = new Set([...reader.watchKeys, ...reader.referencedKeys]);
          this.kept.keep(`answer ${keeping.name}`, reading, keeping.bytesOf(value), { watchKeys, position });
        }
        return reading;
      });
    });
  }

  /** What an earlier `read` kept under this name, if no commit in the replica has changed anything that it read. */
  recall<Value>(name: string): Reading<Value> | undefined {
    const kept = this.kept.get(`answer ${name}`);
    const unconfirmedMs = performance.now() - this.confirmedAtMs;
    if (!kept || this.problem !== null || unconfirmedMs > CONFIRM_EVERY_MS) return undefined;
    if (unconfirmedMs > CONFIRM_EVERY_MS / 2 && !this.isConfirming) void this.confirm();
    if (this.projector.willChange(kept.watchKeys)) return undefined;
    const { value, index, watchKeys, position } = kept.answer as Reading<Value>;
    return { value, index, watchKeys, position: Math.max(position, this.projector.progress.reached) };
  }

  /** The same for history. A read that needs nothing after `upTo` does not wait for it. */
  readHistory<Value>(work: (history: HistoryReader) => Promise<Value>, upTo = Infinity): Promise<Reading<Value>> {
    const { logId, index: newest } = this.options.log.state.position;
    const index = Math.min(upTo, newest);
    const read = async (sql: Sql): Promise<Reading<Value>> => {
      const position = (await readHistoryPosition(sql, logId)) ?? -1;
      if (position < index) throw new DatabaseFailure('its history was emptied or replaced');
      const history = new HistoryReader(sql, position);
      const value = await work(history);
      return { value, index: history.index, watchKeys: history.watchKeys, position };
    };
    return this.persist(async () => {
      await this.projector.reach(index);
      this.chronicler.hurry();
      await this.chronicler.progress.reach(index);
      try {
        return await this.historySlots.run(() => this.atOneMoment(index, read));
      } catch (error) {
        if (error instanceof DatabaseFailure) this.chronicler.recheck();
        throw error;
      }
    });
  }

  /** Resolves once what a read saw may have changed, the time is up, or the signal aborts. Throws `TooManyReads`. */
  changed(seen: Seen, timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (this.projector.willChange(seen.watchKeys)) this.projector.hurry();
    return this.projector.watches.wait(seen, timeoutMs, signal);
  }

  /** The same for what a read of history saw. */
  historyChanged(seen: Seen, timeoutMs: number, signal: AbortSignal): Promise<void> {
    this.chronicler.hurry();
    return this.chronicler.watches.wait(seen, timeoutMs, signal);
  }

  /** Leaves the database open. */
  async stop(): Promise<void> {
    await Promise.all([this.chronicler.stop(), this.projector.stop()]);
  }

  /** Ahead of time, so that a stream of reads does not all go to the database at once. The next read reports a failure. */
  private async confirm(): Promise<void> {
    this.isConfirming = true;
    await this.persist(() => this.atOneMoment(0, async () => undefined)).catch(() => undefined);
    this.isConfirming = false;
  }

  private rowsAt(position: number): KeptRows {
    // Another API's projector may have taken the database past this replica.
    const isKnown = position <= this.options.log.state.position.index;
    return new KeptRows(this.kept, position, (watchKeys) => isKnown && !this.projector.willChange(watchKeys));
  }

  private async persist<Value>(attempt: () => Promise<Value>): Promise<Value> {
    if (this.pendingReads >= MAX_PENDING_READS) {
      throw new TooManyReads(`${MAX_PENDING_READS} reads are waiting for the database already; try again`);
    }
    this.pendingReads++;
    try {
      for (let attempts = 1; ; attempts++) {
        try {
          return await attempt();
        } catch (error) {
          if (error instanceof DecodeError)
            throw unavailable(`the database holds what this API cannot read. ${error.message}`);
          if (!(error instanceof DatabaseFailure)) throw error;
          this.confirmedAtMs = -Infinity;
          this.projector.recheck();
          if (attempts === READ_ATTEMPTS) throw unavailable(`the database cannot be used (${error.message})`);
        }
      }
    } finally {
      this.pendingReads--;
    }
  }

  private atOneMoment<Value>(atLeast: number, work: (sql: Sql, position: number) => Promise<Value>): Promise<Value> {
    const { log, database } = this.options;
    return this.slots.run(() => {
      // An outage may have begun while this read queued.
      this.projector.progress.assertUp();
      const read = async (sql: Sql, [position]: PositionRow[]): Promise<Value> => {
        if (position?.log_id !== log.state.position.logId || Number(position.commit_index) < atLeast) {
          throw new DatabaseFailure('it was emptied or replaced');
        }
        this.confirmedAtMs = performance.now();
        return work(sql, Number(position.commit_index));
      };
      return database.transaction('read', read, SELECT_POSITION);
    });
  }
}
