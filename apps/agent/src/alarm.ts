import { timeOfDayMs } from '#libs/clock';

/** Node fires a longer timer at once, and jobs do say "10 years". */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** One timer that can be set for any time, and moved. */
export class Alarm {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly ring: () => void) {}

  /** Infinity turns it off. */
  set(atMs: number): void {
    clearTimeout(this.timer);
    if (atMs === Infinity) return;
    const delayMs = Math.min(Math.max(atMs - timeOfDayMs(), 0), MAX_TIMER_MS);
    this.timer = setTimeout(() => (timeOfDayMs() >= atMs ? this.ring() : this.set(atMs)), delayMs);
  }

  clear(): void {
    this.set(Infinity);
  }
}
