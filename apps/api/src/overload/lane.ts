import { HttpError } from '../http/index.js';
import { restAfter, restLeftMs } from './rest.js';

export interface LaneRules {
  /** For a refusal: "too many ... are waiting". */
  readonly carries: string;
  /** The weight that is let in at once. */
  readonly capacity: number;
  readonly maxWaiting: number;
  readonly maxWaitMs: number;
  /** One that takes longer is waiting for the log or another region, not working, and gives its place up. */
  readonly maxTurnMs: number;
  /** Whether the loop is left free after each turn. */
  readonly rests: boolean;
}

export interface Turn {
  /** Rejects with a 429 if it does not come in time. */
  readonly begun: Promise<void>;
  /** Gives up the turn, or the wait for it. */
  readonly end: () => void;
}

interface Waiter {
  readonly weight: number;
  readonly begin: () => void;
}

/** Lets requests start their work a few at a time, in order of arrival, with a turn of the event loop in between. */
export class Lane {
  private readonly waiting = new Set<Waiter>();
  private weight = 0;
  private isAdvancing = false;

  constructor(private readonly rules: LaneRules) {}

  /** Throws a 429 if there is no room even to wait. */
  enter(weight: number): Turn {
    if (this.waiting.size >= this.rules.maxWaiting) throw this.refusal();
    let end: () => void = () => undefined;
    const begun = new Promise<void>((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const waiter: Waiter = {
        weight,
        begin: () => {
          clearTimeout(timer);
          end = this.occupy(weight);
          resolve();
        },
      };
      if (this.waiting.size === 0 && !this.isAdvancing && this.admits(weight)) return waiter.begin();
      end = () => {
        clearTimeout(timer);
        if (this.waiting.delete(waiter)) reject(this.refusal());
      };
      timer = setTimeout(end, this.rules.maxWaitMs);
      this.waiting.add(waiter);
      this.advanceSoon();
    });
    return { begun, end: () => end() };
  }

  private get restMs(): number {
    return this.rules.rests ? restLeftMs() : 0;
  }

  private admits(weight: number): boolean {
    return this.restMs === 0 && this.weight + weight <= this.rules.capacity;
  }

  private occupy(weight: number): () => void {
    const start = this.rules.rests ? performance.eventLoopUtilization() : null;
    let isOver = false;
    const leave = (): void => {
      if (isOver) return;
      isOver = true;
      clearTimeout(timer);
      if (start) restAfter(performance.eventLoopUtilization(start).active);
      this.weight -= weight;
      this.advanceSoon();
    };
    const timer = setTimeout(leave, this.rules.maxTurnMs);
    this.weight += weight;
    return leave;
  }

  private advanceSoon(): void {
    if (this.isAdvancing || this.waiting.size === 0) return;
    this.isAdvancing = true;
    if (this.restMs > 0) setTimeout(() => this.advance(), this.restMs);
    else setImmediate(() => this.advance());
  }

  private advance(): void {
    this.isAdvancing = false;
    for (const waiter of this.waiting) {
      if (this.weight + waiter.weight > this.rules.capacity) return;
      if (this.restMs > 0) return this.advanceSoon();
      this.waiting.delete(waiter);
      waiter.begin();
    }
  }

  private refusal(): HttpError {
    return new HttpError(429, `Too many ${this.rules.carries} are waiting for their turn; try again`);
  }
}
