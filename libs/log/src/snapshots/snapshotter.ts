import type { Logger } from 'pino';
import { asError, LogUnavailable } from '../errors.js';
import type { Replica } from '../region/replica.js';
import type { Topics } from '../topics/topics.js';
import { either } from '../waiting.js';
import { dropOldSnapshots, writeSnapshot } from './write.js';

export interface Amount {
  readonly commits: number;
  readonly bytes: number;
}

interface Progress extends Amount {
  readonly answered: number;
}

export interface Schedule extends Amount {
  /** After this long without a record, a smaller gain is worth a snapshot. */
  readonly quietMs: number;
}

/** Whichever amount comes first. Either is a few seconds of replay at a start. */
export const SNAPSHOT_EVERY: Schedule = { commits: 10_000, bytes: 64 * 1024 * 1024, quietMs: 60_000 };
/** That gain: the commits that a start need not replay, and the expired commands that it need not load. */
const QUIET_GAIN = 1000;

/** Takes a replica's snapshots as they fall due, one at a time. Make it while the replica is at its own snapshot. */
export class Snapshotter {
  private atLastSnapshot: Progress;
  private busy = false;

  constructor(
    private readonly topics: Topics,
    private readonly replica: Replica,
    private readonly logger: Logger,
    private readonly every: Schedule,
  ) {
    this.atLastSnapshot = this.progress();
  }

  start(): () => void {
    const stopping = new AbortController();
    const signal = either(this.replica.stopped, stopping.signal);
    const quiet = setTimeout(() => {
      if (!this.busy && this.gain() >= QUIET_GAIN) void this.takeWhileDue(signal);
    }, this.every.quietMs).unref();
    const check = (): void => {
      quiet.refresh();
      if (!this.busy && this.isDue()) void this.takeWhileDue(signal);
    };
    const stopListening = this.replica.onRecord(check);
    check();
    return () => {
      stopListening();
      clearTimeout(quiet);
      stopping.abort();
    };
  }

  /** Takes one now, in any process, and resolves with its index once it reads back whole. */
  async take(signal: AbortSignal): Promise<number> {
    // Also if it fails: trying again at every commit would only fill a full disk faster.
    this.atLastSnapshot = this.progress();
    const { logId, index, offset } = await writeSnapshot(this.topics, this.replica.cursor, signal);
    const [newest] = await dropOldSnapshots(this.topics, logId, signal);
    if (!newest || newest.offset < offset) throw new LogUnavailable('A snapshot did not read back whole. Try again.');
    this.logger.info({ index }, 'Took a snapshot');
    return index;
  }

  private progress(): Progress {
    const { state, bytesTaken } = this.replica.cursor;
    return { commits: state.position.index, bytes: bytesTaken, answered: state.answered.size };
  }

  private gain(): number {
    const { commits, answered } = this.progress();
    const last = this.atLastSnapshot;
    return commits - last.commits + Math.max(last.answered - answered, 0);
  }

  private isDue(): boolean {
    const { commits, bytes } = this.progress();
    const last = this.atLastSnapshot;
    return commits - last.commits >= this.every.commits || bytes - last.bytes >= this.every.bytes;
  }

  private async takeWhileDue(signal: AbortSignal): Promise<void> {
    this.busy = true;
    for (let isDue = true; isDue && !signal.aborted; isDue = this.isDue()) {
      try {
        await this.take(signal);
      } catch (error) {
        if (!signal.aborted) this.logger.warn({ reason: asError(error).message }, 'Could not finish a snapshot');
      }
    }
    this.busy = false;
  }
}
