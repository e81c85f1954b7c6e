import { setImmediate as nextTurn } from 'node:timers/promises';
import { asError, LogUnavailable } from '../errors.js';
import type { Topics } from '../topics/topics.js';
import { deferred, pause, type Deferred } from '../waiting.js';
import type { Replica } from './replica.js';

/** Outlasts a change of Kafka's leader, and still tells a caller soon. */
export const CATCH_UP_TIMEOUT_MS = 5_000;
const RETRY_MS = 100;
const MAX_GATHERING_TURNS = 4;

/** The callers that share one look-up of the log's end. */
interface Round {
  readonly done: Deferred<void>;
  readonly timer: NodeJS.Timeout;
  /** Null until it has been looked up. */
  end: number | null;
}

/** Waits until a replica holds all that the log held when it was asked. */
export class CatchUp {
  private readonly rounds = new Set<Round>();
  /** The round that no look-up has begun for. Only it may be joined: an earlier look-up could miss a write. */
  private gathering: Round | null = null;
  private callers = 0;
  private looking = false;
  private lastFailure = '';

  constructor(
    private readonly topics: Topics,
    private readonly replica: Replica,
    private readonly timeoutMs: number,
  ) {
    replica.onRecord(() => this.release());
    replica.stopped.addEventListener('abort', () => {
      for (const round of this.rounds) this.finish(round, asError(replica.stopped.reason));
    });
  }

  async wait(): Promise<void> {
    this.replica.stopped.throwIfAborted();
    this.callers++;
    const round = (this.gathering ??= this.newRound());
    if (!this.looking) void this.lookUp();
    return round.done.promise;
  }

  private newRound(): Round {
    const timer = setTimeout(() => this.finish(round, this.lateness(round)), this.timeoutMs);
    const round: Round = { done: deferred(), timer, end: null };
    this.rounds.add(round);
    return round;
  }

  private async lookUp(): Promise<void> {
    this.looking = true;
    while (this.unanswered().length > 0) {
      if (!this.topics.singleProcess) await this.gather();
      const asking = this.unanswered();
      this.gathering = null;
      const { offset } = this.replica.cursor;
      try {
        const end = await this.topics.endOffset('events');
        // A deposed broker may say so for a moment. If it is true, the replica's own reading finds out and fails.
        if (end < offset) throw new Error(`The events topic ends at offset ${end}, and had reached ${offset}.`);
        this.lastFailure = '';
        for (const round of asking) round.end = end;
        this.release();
      } catch (error) {
        this.lastFailure = asError(error).message;
        await pause(RETRY_MS, this.replica.stopped);
      }
    }
    this.looking = false;
  }

  /** Lets the requests that are still arriving share the look-up. At rest, that takes no time to speak of. */
  private async gather(): Promise<void> {
    await nextTurn();
    for (let turn = 0, before = 0; turn < MAX_GATHERING_TURNS && before !== this.callers; turn++) {
      before = this.callers;
      await nextTurn();
    }
  }

  private unanswered(): Round[] {
    return [...this.rounds].filter((round) => round.end === null);
  }

  private release(): void {
    for (const round of this.rounds) {
      if (round.end !== null && round.end <= this.replica.cursor.offset) this.finish(round);
    }
  }

  private finish(round: Round, error?: Error): void {
    clearTimeout(round.timer);
    this.rounds.delete(round);
    if (this.gathering === round) this.gathering = null;
    if (error) round.done.reject(error);
    else round.done.resolve();
  }

  private lateness({ end }: Round): LogUnavailable {
    const after = `after ${this.timeoutMs / 1000} s`;
    if (end === null) return new LogUnavailable(`The log cannot be reached ${after}. ${this.lastFailure}`.trim());
    return new LogUnavailable(
      `This server is still ${end - this.replica.cursor.offset} records behind the log ${after}.`,
    );
  }
}
