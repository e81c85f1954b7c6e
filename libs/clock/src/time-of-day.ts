import { uptime } from 'node:os';
import { runOn } from '#libs/domain';

/** A step forward of up to this much is an ordinary correction. */
const MAX_STEP_MS = 5_000;
/** A larger one is believed once it has lasted this long. It cannot be taken back, and every deadline feels it. */
export const DOUBT_MS = 10 * 60_000;

export interface Clocks {
  wallMs(): number;
  /** Never jumps, and may stand still while the machine sleeps. */
  steadyMs(): number;
  /** Never jumps, and counts sleep. Slow to read. */
  uptimeMs(): number;
}

/** The machine's time of day, without its jumps: it never goes back or stands still, and doubts a leap ahead. */
export class TimeOfDay {
  private timeMs: number;
  private readAtMs: number;
  private asleepMs: number;
  private doubtedSinceMs: number | null = null;

  constructor(private readonly clocks: Clocks) {
    this.timeMs = clocks.wallMs();
    this.readAtMs = clocks.steadyMs();
    this.asleepMs = clocks.uptimeMs() - this.readAtMs;
  }

  nowMs(): number {
    const [wallMs, steadyMs] = [this.clocks.wallMs(), this.clocks.steadyMs()];
    const elapsedMs = Math.max(0, steadyMs - this.readAtMs);
    let expectedMs = this.timeMs + elapsedMs;
    if (wallMs > expectedMs + MAX_STEP_MS) expectedMs += this.newlySleptMs(steadyMs);
    this.doubtedSinceMs = wallMs > expectedMs + MAX_STEP_MS ? (this.doubtedSinceMs ?? steadyMs) : null;
    const inDoubt = this.doubtedSinceMs !== null && steadyMs - this.doubtedSinceMs < DOUBT_MS;
    this.timeMs = inDoubt ? expectedMs : Math.max(wallMs, runOn(this.timeMs, elapsedMs));
    this.readAtMs = steadyMs;
    return Math.floor(this.timeMs);
  }

  private newlySleptMs(steadyMs: number): number {
    const sleptMs = this.clocks.uptimeMs() - steadyMs - this.asleepMs;
    if (sleptMs < MAX_STEP_MS) return 0;
    this.asleepMs += sleptMs;
    return sleptMs;
  }
}

const ofProcess = new TimeOfDay({
  wallMs: () => Date.now(),
  steadyMs: () => performance.now(),
  uptimeMs: () => uptime() * 1000,
});

/** Use this in place of `Date.now()` for anything that is waited for or compared. */
export function timeOfDayMs(): number {
  return ofProcess.nowMs();
}
