import { timeOfDayMs } from '#libs/clock';
import { Alarm } from '../alarm.js';

export const NOW = -Infinity;
export const NOT_YET = Infinity;

/** Lets the tasks of an allocation wait for a time that depends on state which others change. */
export class Wakeup {
  private readonly waiters = new Set<() => void>();

  constructor(readonly abort: AbortSignal) {
    abort.addEventListener('abort', () => this.notify());
  }

  /** Something has changed. */
  notify(): void {
    for (const look of this.waiters) look();
  }

  /** Runs `work` with a signal that aborts when the agent stops, or at the time that `dueAtMs` gives. */
  async unless<Result>(dueAtMs: () => number, work: (abort: AbortSignal) => Promise<Result>): Promise<Result> {
    const calledOff = new AbortController();
    let isDone = false;
    const callOff = (): void => {
      if (!isDone) calledOff.abort();
    };
    void this.until(() => (isDone ? NOW : dueAtMs())).then(callOff, callOff);
    try {
      return await work(calledOff.signal);
    } finally {
      isDone = true;
      this.notify();
    }
  }

  /** Resolves at the time that `dueAtMs` gives, asking it anew after each change. Rejects on abort. */
  until(dueAtMs: () => number): Promise<void> {
    return new Promise((resolve, reject) => {
      const look = (): void => {
        const atMs = this.abort.aborted ? NOW : dueAtMs();
        if (atMs > timeOfDayMs()) return alarm.set(atMs);
        alarm.clear();
        this.waiters.delete(look);
        if (this.abort.aborted) reject(this.abort.reason);
        else resolve();
      };
      const alarm = new Alarm(look);
      this.waiters.add(look);
      look();
    });
  }
}
