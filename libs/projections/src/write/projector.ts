import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Applied } from '#libs/domain';
import type { RegionLog } from '#libs/log';
import { Gatherer, type Batch } from './batch.js';
import type { Database } from '../database/database.js';
import { messageOf, ProjectionMismatch } from '../errors.js';
import { divergence, type Mark } from './divergence.js';
import { Progress } from '../progress.js';
import { forgetPosition, storedMark, writeBatch } from './store.js';
import { POSITION_TABLE } from '../tables.js';
import { Watches } from '../read/watches.js';

/** A few seconds of writing. Past it the backlog is dropped, and those commits are read from the log again. */
export const MAX_BACKLOG_ROWS = 50_000;
/** Commits that no read waits for gather this long, or to this size, so a row that changes twice is written once. */
const LINGER_MS = 2000;
const LINGER_ROWS = 6000;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;

export type ProjectedLog = Pick<RegionLog, 'state' | 'onRecord' | 'caughtUp' | 'replay'>;

export interface ProjectorOptions {
  readonly log: ProjectedLog;
  readonly database: Database;
  readonly logger: Logger;
  readonly maxBacklogRows?: number;
  readonly lingerMs?: number;
}

/** Keeps the database in step with the replica. */
export class Projector {
  readonly progress = new Progress();
  readonly watches = new Watches();
  readonly failed: Promise<Error>;

  /** The commits since the last batch was sealed. Always ends at the replica's index. */
  private backlog: Gatherer;
  /** A batch that is not yet known to be in the database. */
  private unwritten: Batch | null = null;
  /** Blocked reads have been woken for every commit up to this. */
  private announced: number;
  private checkWanted = true;
  /** The backlog is to be written without more delay. */
  private isDue = false;
  private linger: NodeJS.Timeout | undefined;
  private stored = 0;
  private readonly startedAt: Mark;
  private written: Mark;
  private wakeUp = (): void => {};
  private readonly stopping = new AbortController();
  private readonly stopListening: () => void;
  private readonly ended: Promise<Error | null>;

  /** `alsoWoken` learns of every written key as `watches` does, but hurries nothing. */
  constructor(
    private readonly options: ProjectorOptions,
    private readonly alsoWoken = new Watches(),
  ) {
    const { log } = options;
    this.startedAt = this.written = log.state.position;
    this.announced = log.state.position.index;
    this.backlog = this.newBacklog(this.announced);
    this.stopListening = log.onRecord((applied) => applied && this.gather(applied));
    this.ended = this.run();
    this.failed = new Promise((resolve) => void this.ended.then((error) => error && resolve(error)));
  }

  get backlogRows(): number {
    return this.backlog.size;
  }

  /** Resolves once the database holds this commit. */
  reach(index: number): Promise<void> {
    if (index > this.backlog.from) this.hurry();
    return this.progress.reach(index);
  }

  /** Whether a commit that the database has yet to take in may touch one of the keys. */
  willChange(watchKeys: ReadonlySet<string>): boolean {
    const { backlog, unwritten } = this;
    if (this.announced === backlog.to) return false;
    // A backlog was dropped.
    if ((unwritten ?? backlog).from !== this.announced || (unwritten && unwritten.to !== backlog.from)) return true;
    for (const key of watchKeys) if (backlog.watchKeys.has(key) || unwritten?.watchKeys.has(key)) return true;
    return false;
  }

  hurry(): void {
    this.isDue = true;
    this.wakeUp();
  }

  /** A read has found the database broken, or not where it was left. Nothing polls it, so this is how we learn. */
  recheck(): void {
    this.checkWanted = true;
    this.progress.doubt();
    this.wakeUp();
  }

  /** Resolves once the statement in flight has ended, which closing the database hastens. */
  async stop(): Promise<void> {
    this.halt('the API is stopping');
    await this.ended;
  }

  private halt(reason: string): void {
    this.stopping.abort();
    this.stopListening();
    this.progress.interrupt(reason);
    clearTimeout(this.linger);
    this.watches.wakeAll(Infinity);
    this.alsoWoken.wakeAll(Infinity);
    this.wakeUp();
  }

  private gather(applied: Applied): void {
    this.backlog.add(applied);
    const isTooLarge = this.backlog.size > (this.options.maxBacklogRows ?? MAX_BACKLOG_ROWS);
    if (isTooLarge) this.backlog = this.newBacklog(applied.commit.index);
    if (isTooLarge || this.backlog.size >= LINGER_ROWS) this.hurry();
    else this.linger ??= setTimeout(() => this.hurry(), this.options.lingerMs ?? LINGER_MS);
  }

  private newBacklog(from: number): Gatherer {
    return new Gatherer(from, (key) => {
      // Even if it is due already: a hurry during the last write may have found nothing more, and left us asleep.
      if (this.watches.isWatched(key)) this.hurry();
    });
  }

  private async run(): Promise<Error | null> {
    const { signal } = this.stopping;
    let failures = 0;
    while (!signal.aborted) {
      try {
        await this.step();
        if (failures > 1) this.options.logger.info('The database is back');
        failures = 0;
        if (!this.hasWork()) await new Promise<void>((resolve) => (this.wakeUp = resolve));
      } catch (error) {
        if (signal.aborted) break;
        if (error instanceof ProjectionMismatch) {
          this.halt(error.message);
          return error;
        }
        this.recheck();
        // A dropped table or a stale connection is mended by the next check, and reads can wait for that.
        if (++failures > 1) await this.sitOut(messageOf(error), failures - 1);
      }
    }
    return null;
  }

  private async sitOut(reason: string, round: number): Promise<void> {
    const problem = `the database cannot be used (${reason})`;
    if (problem !== this.progress.problem) {
      this.options.logger.warn({ reason }, 'Cannot use the database; reads will fail until it is back');
    }
    this.progress.interrupt(problem);
    const delayMs = Math.min(FIRST_RETRY_MS * 2 ** (round - 1), LAST_RETRY_MS);
    await sleep(delayMs, undefined, { signal: this.stopping.signal }).catch(() => undefined);
  }

  private hasWork(): boolean {
    return this.stopping.signal.aborted || this.checkWanted || (this.isDue && this.announced < this.backlog.to);
  }

  private async step(): Promise<void> {
    const { log, database } = this.options;
    const { logId } = log.state.position;
    if (logId === null) throw new Error('the log has no id yet');
    if (this.checkWanted) await this.check(logId);

    const batch = (this.unwritten ??= this.sealBacklog());
    while (this.stored < batch.to) {
      if (this.stored < batch.from) await this.replay(logId, batch.from);
      else this.stored = await writeBatch(database, logId, batch);
    }
    this.stopping.signal.throwIfAborted();
    this.unwritten = null;
    this.written = { index: batch.to, timeMs: batch.timeMs };

    // Not as far as another projector has come: reads wait only for what this replica has seen.
    if (!this.checkWanted) this.progress.advance(batch.to);
    for (const watches of [this.alsoWoken, this.watches]) {
      if (batch.from !== this.announced) watches.wakeAll(batch.to);
      else if (batch.rows.length > 0) watches.wake(batch.to, batch.watchKeys);
    }
    this.announced = batch.to;
  }

  private sealBacklog(): Batch {
    const batch = this.backlog.seal(this.options.log.state);
    this.backlog = this.newBacklog(batch.to);
    this.isDue = false;
    clearTimeout(this.linger);
    this.linger = undefined;
    return batch;
  }

  private async check(logId: string): Promise<void> {
    const { log, database, logger } = this.options;
    await database.prepare();
    this.checkWanted = false;
    const mark = await storedMark(database, logId);
    const problem = await divergence(log, mark, [this.startedAt, this.written], this.stopping.signal);
    this.stored = mark.index;
    if (problem === null) return;
    const cause = `${problem}: the log was truncated, or restored from a backup.`;
    if (!database.isEmbedded) {
      throw new ProjectionMismatch(
        `${cause} If it is as it should be, empty the database (DELETE FROM ${POSITION_TABLE}) and Drover rebuilds it.`,
      );
    }
    logger.warn(`${cause} Rebuilding the database from the log.`);
    await forgetPosition(database);
    this.stored = (await storedMark(database, logId)).index;
  }

  /** Brings the database up to `target` from the log itself. Returns early if the database is emptied meanwhile. */
  private async replay(logId: string, target: number): Promise<void> {
    const { log, database, logger } = this.options;
    logger.info({ from: this.stored, to: target }, 'Filling the database from the log');
    const report = (): void =>
      this.progress.postpone(`the database is being filled from the log, and is at index ${this.stored} of ${target}`);
    report();
    const { state, batches } = await log.replay(this.stored, this.stopping.signal);
    for await (const commits of batches) {
      if (state.position.index <= this.stored) continue;
      const gatherer = new Gatherer(this.stored);
      for (const applied of commits) if (applied.commit.index > gatherer.from) gatherer.add(applied);
      this.stored = await writeBatch(database, logId, gatherer.seal(state));
      this.stopping.signal.throwIfAborted();
      if (this.stored >= target || this.stored < gatherer.from) return;
      report();
    }
    throw new Error('the log was closed during a replay');
  }
}
