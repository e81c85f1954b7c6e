import type { Allocation } from '../allocation/model.js';
import { isExtra } from '../group/slots.js';
import { AVAILABLE, gradeOf, UNPROVEN } from './budget.js';

/** An allocation as one commit left it. */
export interface AllocationRevision {
  readonly index: number;
  readonly timeMs: number;
  readonly alloc: Allocation;
}

export interface AvailabilitySample {
  readonly timeMs: number;
  readonly available: number;
  /** These answer, and have yet to be judged healthy. */
  readonly unproven: number;
}

/** The past does not say which deployment was active, so a verdict of unhealthy counts against a copy in any. */
function gradeThen(alloc: Allocation): number | null {
  return isExtra(alloc) ? null : gradeOf(alloc, alloc);
}

/**
 * How many copies of one group could be relied on, by the budget's own grades: at the start, and after each commit that
 * changed that. It counts copies and not slots, so a surge shows. `revisions` are in the order of the log.
 */
export function availabilityOver(
  start: { readonly timeMs: number; readonly allocs: readonly Allocation[] },
  revisions: readonly AllocationRevision[],
): AvailabilitySample[] {
  const grades = new Map<string, number | null>();
  const counts = { available: 0, unproven: 0 };
  const count = (grade: number | null | undefined, step: 1 | -1): void => {
    if (grade === AVAILABLE) counts.available += step;
    if (grade === UNPROVEN) counts.unproven += step;
  };
  const take = (alloc: Allocation): void => {
    count(grades.get(alloc.id), -1);
    grades.set(alloc.id, gradeThen(alloc));
    count(grades.get(alloc.id), 1);
  };

  start.allocs.forEach(take);
  const samples = [{ timeMs: start.timeMs, ...counts }];
  revisions.forEach(({ index, timeMs, alloc }, at) => {
    take(alloc);
    const last = samples.at(-1);
    const changed = last?.available !== counts.available || last.unproven !== counts.unproven;
    // A commit is atomic, so what is true halfway through one never was.
    if (changed && revisions[at + 1]?.index !== index) samples.push({ timeMs, ...counts });
  });
  return samples;
}
