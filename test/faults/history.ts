// All that the checker is told of a run. Times are by the harness's clock.

/** Fine enough to tell that a read was sent after the answer that prompted it. */
export function preciseMs(): number {
  return performance.timeOrigin + performance.now();
}

export interface Write {
  readonly key: string;
  /** The value, which no other write has. */
  readonly token: string;
  readonly sentMs: number;
  readonly answeredMs: number;
  /** Zero if no answer came. */
  readonly status: number;
  readonly index: number;
}

export interface Read {
  readonly key: string;
  readonly sentMs: number;
  /** Null for a 404. */
  readonly token: string | null;
}

export interface TaskRun {
  readonly allocId: string;
  readonly pid: number;
  endedMs: number | null;
}

export interface Injected {
  readonly what: string;
  /** The name of the process that suffered it. */
  readonly victim: string;
  readonly action: string;
  readonly fromMs: number;
  toMs: number;
}

export interface History {
  /** The whole `events` topic. */
  readonly records: readonly string[];
  readonly writes: readonly Write[];
  readonly reads: readonly Read[];
  readonly runs: readonly TaskRun[];
  readonly faults: readonly Injected[];
  /** Processes that ended by themselves, and answers that no fault explains. */
  readonly surprises: readonly string[];
  /** Of `drover verify`. */
  readonly verification: { readonly passed: boolean; readonly output: string };
}
