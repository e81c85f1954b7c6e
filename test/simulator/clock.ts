interface Timer {
  readonly atMs: number;
  readonly run: () => void;
}

/** Simulated time. Timers that fall due together run in the order in which they were set. */
export class Clock {
  nowMs = Date.UTC(2030, 0);
  /** Latest first. There are only dozens, so inserting in order is quick enough. */
  private readonly timers: Timer[] = [];

  after(delayMs: number, run: () => void): void {
    const atMs = this.nowMs + delayMs;
    const later = this.timers.findLastIndex((timer) => timer.atMs > atMs);
    this.timers.splice(later + 1, 0, { atMs, run });
  }

  runFor(durationMs: number): void {
    const untilMs = this.nowMs + durationMs;
    for (let next = this.timers.at(-1); next && next.atMs <= untilMs; next = this.timers.at(-1)) {
      this.timers.pop();
      this.nowMs = next.atMs;
      next.run();
    }
    this.nowMs = untilMs;
  }
}

/** One life of a service. Its timers wait while it is paused, and die with it. */
export class Process {
  alive = true;
  private pausedUntilMs = 0;

  constructor(private readonly clock: Clock) {}

  after(delayMs: number, run: () => void): void {
    this.clock.after(delayMs, () => {
      if (!this.alive) return;
      if (this.clock.nowMs < this.pausedUntilMs) this.after(this.pausedUntilMs - this.clock.nowMs, run);
      else run();
    });
  }

  every(periodMs: number, run: () => void): void {
    this.after(periodMs, () => {
      run();
      this.every(periodMs, run);
    });
  }

  pause(durationMs: number): void {
    this.pausedUntilMs = this.clock.nowMs + durationMs;
  }
}
