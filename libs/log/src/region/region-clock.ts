import { timeOfDayMs } from '#libs/clock';
import { runOn } from '#libs/domain';
import type { Replica } from './replica.js';

/** A commit may take this long to arrive. A clock that is further ahead of the last one is taken to be wrong. */
const MAX_LEAD_MS = 60_000;

/** Tells the writer's time from its commits, so that a service works whatever its own machine's clock says. */
export class RegionClock {
  private seenAtMs = performance.now();
  /** The last commit before a start may be of any age, so it gives only a lower bound. */
  private sawCommit = false;

  constructor(private readonly replica: Replica) {
    replica.onRecord((applied) => {
      if (applied) [this.seenAtMs, this.sawCommit] = [performance.now(), true];
    });
  }

  nowMs(): number {
    const { timeMs } = this.replica.cursor.state.position;
    const [ownMs, elapsedMs] = [timeOfDayMs(), performance.now() - this.seenAtMs];
    const isFarAhead = this.sawCommit && ownMs > timeMs + elapsedMs + MAX_LEAD_MS;
    return Math.floor(isFarAhead ? timeMs + elapsedMs : Math.max(ownMs, runOn(timeMs, elapsedMs)));
  }
}
