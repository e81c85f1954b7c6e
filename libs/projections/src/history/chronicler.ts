import { setTimeout as sleep } from 'node:timers/promises';
import type { Applied, Subject } from '#libs/domain';
import { DatabaseFailure, messageOf, ProjectionUnavailable } from '../errors.js';
import { Progress } from '../progress.js';
import { MAX_BACKLOG_ROWS, type Projector, type ProjectorOptions } from '../write/projector.js';
import { Watches } from '../read/watches.js';
import { chapterOf, type Chapter } from './chapter.js';
import { chaptersAfter } from './replay.js';
import { storedHistory, writeChapters } from './store.js';

/** While nobody reads history, it is written once the log has been quiet for this long, and so yields to a burst. */
const QUIET_MS = 250;
const MAX_TRAIL_MS = 10_000;
const OUTAGE_RETRY_MS = 500;
/** Any other failure will recur, and each attempt reads the log again. */
const FAULT_RETRY_MS = 30_000;

/** The watch key of every commit. */
export const ANY_CHAPTER = 'chapter';

function watchKeysOf(chapters: readonly Chapter[]): Set<Subject> {
  const keys = new Set([ANY_CHAPTER]);
  for (const { entries } of chapters) for (const { about } of entries()) for (const subject of about) keys.add(subject);
  return keys;
}

/** Writes history behind the projector, which has vouched for the database by then. Only history's readers wait for it. */
export class Chronicler {
  readonly progress = new Progress();
  readonly watches = new Watches();

  /** Consecutive, up to the replica's index. What is missing before it is read from the log. */
  private backlog: Chapter[] = [];
  private backlogRows = 0;
  private readonly maxBacklogRows: number;
  /** Null when the database must be asked. */
  private stored: number | null = null;
  /** Blocked reads have been woken for every commit up to this. */
  private announced: number;
  private hurried = new AbortController();
  private wakeUp = (): void => {};
  private readonly stopping = new AbortController();
  private readonly stopListening: () => void;
  private readonly ended: Promise<void>;

  constructor(
    private readonly options: ProjectorOptions,
    private readonly projector: Projector,
  ) {
    this.maxBacklogRows = options.maxBacklogRows ?? MAX_BACKLOG_ROWS;
    this.announced = this.target;
    this.stopListening = options.log.onRecord((applied) => applied && this.gather(applied));
    this.ended = this.run();
    void projector.failed.then(({ message }) => this.halt(message));
  }

  /** Someone waits for history. */
  hurry(): void {
    this.hurried.abort();
  }

  /** A read has found history broken, or not where it was left. */
  recheck(): void {
    this.stored = null;
    this.progress.doubt();
    this.wakeUp();
  }

  async stop(): Promise<void> {
    this.halt('the API is stopping');
    await this.ended;
  }

  private get target(): number {
    return this.options.log.state.position.index;
  }

  private halt(reason: string): void {
    this.stopping.abort();
    this.stopListening();
    this.progress.interrupt(reason);
    this.watches.wakeAll(Infinity);
    this.hurry();
    this.wakeUp();
  }

  private gather(applied: Applied): void {
    try {
      const chapter = chapterOf(this.options.log.state, applied);
      this.backlog.push(chapter);
      this.backlogRows += chapter.revisions.length + 1;
    } catch {
      // A listener that throws stops the replica. The replay meets the same fault, and reports it.
      this.backlogRows = Infinity;
    }
    if (this.backlogRows > this.maxBacklogRows) this.takeBacklog();
    if (this.backlogRows > this.maxBacklogRows / 2) this.hurry();
    this.wakeUp();
  }

  private takeBacklog(): Chapter[] {
    this.backlogRows = 0;
    return this.backlog.splice(0);
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        await this.linger();
        await this.step();
        const idle = this.stored !== null && this.announced === this.target;
        if (idle && !signal.aborted) await new Promise<void>((resolve) => (this.wakeUp = resolve));
      } catch (error) {
        if (!signal.aborted) await this.sitOut(error);
      }
    }
  }

  private async linger(): Promise<void> {
    const { signal } = this.hurried;
    for (
      let waitedMs = 0;
      waitedMs < MAX_TRAIL_MS && !signal.aborted && this.watches.size === 0;
      waitedMs += QUIET_MS
    ) {
      const index = this.target;
      await sleep(QUIET_MS, undefined, { signal }).catch(() => undefined);
      if (this.target === index) break;
    }
    this.stopping.signal.throwIfAborted();
    this.hurried = new AbortController();
  }

  private async sitOut(error: unknown): Promise<void> {
    const problem = `history cannot be written (${messageOf(error)})`;
    const isOutage = error instanceof DatabaseFailure || error instanceof ProjectionUnavailable;
    // The projector reports an outage, and mends a dropped table.
    if (error instanceof DatabaseFailure) this.projector.recheck();
    else if (!isOutage) this.options.logger.error({ err: error }, 'Cannot write history');
    this.stored = null;
    this.progress.postpone(problem);
    const { signal } = this.stopping;
    await sleep(isOutage ? OUTAGE_RETRY_MS : FAULT_RETRY_MS, undefined, { signal }).catch(() => undefined);
    this.hurry();
  }

  private async step(): Promise<void> {
    const { log, database } = this.options;
    const { logId, index: target } = log.state.position;
    const chapters = this.takeBacklog();
    await this.projector.reach(target);
    if (logId === null) throw new DatabaseFailure('the log has no id yet');
    const from = target - chapters.length;
    for (;;) {
      const stored = (this.stored ??= await storedHistory(database, logId));
      this.stopping.signal.throwIfAborted();
      if (stored >= target) break;
      if (stored < from) await this.replay(logId, stored, from);
      else await this.write(logId, chapters.slice(stored - from));
    }
    this.progress.advance(target);
    if (from !== this.announced) this.watches.wakeAll(target);
    else if (chapters.length > 0) this.watches.wake(target, watchKeysOf(chapters));
    this.announced = target;
  }

  /** Returns the index at which history then ends. Reads of what lies before that need not wait for the rest. */
  private async write(logId: string, chapters: readonly Chapter[]): Promise<number> {
    const stored = await writeChapters(this.options.database, logId, chapters);
    this.stopping.signal.throwIfAborted();
    this.progress.advance(stored);
    return (this.stored = stored);
  }

  /** Returns early if history is emptied meanwhile. */
  private async replay(logId: string, after: number, target: number): Promise<void> {
    this.options.logger.info({ from: after, to: target }, 'Filling history from the log');
    let stored = after;
    for await (const chapters of chaptersAfter(this.options.log, after, this.stopping.signal)) {
      for (;;) {
        const due = chapters.filter(({ index }) => index > stored && index <= target);
        if (due.length === 0) break;
        if (due[0]?.index !== stored + 1) return;
        stored = await this.write(logId, due);
      }
      if (stored >= target) return;
    }
  }
}
