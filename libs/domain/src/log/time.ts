/** A time that is ahead of the clock runs this fast, so that the two meet again. */
const SLOW_RATE = 0.99;

/** What a time that may not go back reads after `elapsedMs`, at the least. */
export function runOn(timeMs: number, elapsedMs: number): number {
  return timeMs + Math.max(0, elapsedMs) * SLOW_RATE;
}
