import { asError, LogUnavailable } from '../errors.js';
import { BATCH_BYTES, type Topics } from '../topics/topics.js';
import { deferred, pause } from '../waiting.js';
import type { Cursor, Followed } from './cursor.js';

export type RecordListener = (applied: Followed['applied'], record: Followed['record']) => void;

/** A reader at leisure lets commits gather this long after each batch. At rest, it still gets the next one at once. */
const LEISURE_MS = 50;
/** A batch this large may be part of a backlog. */
const BACKLOG_BYTES = BATCH_BYTES / 4;

/** Keeps a cursor at the end of `events`. */
export class Replica {
  private readonly listeners = new Set<RecordListener>();
  private readonly stopping = new AbortController();
  private readonly failure = deferred<Error>();
  /** Whether nothing here waits for the next commit. Each fetch costs the broker and this process the same, however little it brings. */
  isAtLeisure = (): boolean => false;

  readonly failed = this.failure.promise;
  /** Aborts when it stops following, with a `LogUnavailable` that says why. */
  readonly stopped = this.stopping.signal;

  constructor(
    topics: Topics,
    readonly cursor: Cursor,
  ) {
    this.run(topics).catch((error: unknown) => this.fail(asError(error)));
  }

  onRecord(listener: RecordListener): () => void {
    // Wrapped, so that one function may listen twice.
    const entry: RecordListener = (applied, record) => listener(applied, record);
    this.listeners.add(entry);
    return () => void this.listeners.delete(entry);
  }

  /** Resolves once every record before `offset` is applied, however long that takes. Rejects if the replica fails. */
  async reach(offset: number): Promise<void> {
    if (this.cursor.offset >= offset) return;
    const reached = deferred();
    const stopListening = this.onRecord(() => {
      if (this.cursor.offset >= offset) reached.resolve();
    });
    void this.failed.then(reached.reject);
    await reached.promise.finally(stopListening);
  }

  private fail(error: Error): void {
    if (this.stopped.aborted) return;
    this.failure.resolve(error);
    this.stopping.abort(new LogUnavailable(`Drover has stopped following the log. ${error.message}`));
  }

  stop(): void {
    this.stopping.abort(new LogUnavailable('The log is closed.'));
  }

  private async run(topics: Topics): Promise<void> {
    for await (const { values } of await topics.follow('events', this.cursor.offset, this.stopped)) {
      const { bytesTaken } = this.cursor;
      for (const value of values) {
        if (this.stopped.aborted) return;
        const { applied, record } = this.cursor.take(value);
        for (const listener of this.listeners) listener(applied, record);
      }
      if (this.cursor.bytesTaken - bytesTaken < BACKLOG_BYTES && this.isAtLeisure())
        await pause(LEISURE_MS, this.stopped);
    }
    throw new LogUnavailable('The topics were closed under a running replica.');
  }
}
