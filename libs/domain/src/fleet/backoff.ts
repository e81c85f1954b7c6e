const FIRST_DELAY_MS = 1000;
/** A provider that recovers is noticed within this. */
const MAX_DELAY_MS = 60_000;

export function backoffMs(failures: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS);
}
