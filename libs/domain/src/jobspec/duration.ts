const MILLISECOND_NS = 1e6;
export const SECOND_NS = 1000 * MILLISECOND_NS;
export const MINUTE_NS = 60 * SECOND_NS;
export const HOUR_NS = 60 * MINUTE_NS;

/** Whole milliseconds, rounded up so that a short duration does not become 0, which often means "off". */
export function nsToMs(ns: number): number {
  return Math.ceil(ns / MILLISECOND_NS);
}

/** As a job file would spell it: `1h30m`, `2.5s`. */
export function formatDuration(ns: number): string {
  const hours = Math.floor(ns / HOUR_NS);
  const minutes = Math.floor((ns % HOUR_NS) / MINUTE_NS);
  const seconds = (ns % MINUTE_NS) / SECOND_NS;
  return `${hours ? `${hours}h` : ''}${minutes ? `${minutes}m` : ''}${seconds ? `${seconds}s` : ''}` || '0s';
}
