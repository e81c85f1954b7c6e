// A group's copies are placed alike and report alike, so a commit stores each run of them as one record. Every reader then
// parses a third as much, and their rows share what they have in common. Rules see only the single events.
import { arePlacedAlike, ownOfPlacement, placementLike } from '../allocation/placement-run.js';
import { areReportedAlike, ownOfReport, reportLike } from '../allocation/report-run.js';
import type { DomainEvent, EventOf, StoredEvent } from '../state/events.js';

/** `last` with the event taken in, or null if the event cannot join it. */
function joined(last: StoredEvent | undefined, event: DomainEvent): StoredEvent | null {
  if (event.type === 'AllocationPlaced') {
    const run = last?.type === 'AllocationPlaced' ? placementRunOf(last) : last;
    if (run?.type !== 'AllocationsPlaced' || !arePlacedAlike(run.first, event.placement)) return null;
    run.others.push(ownOfPlacement(event.placement));
    return run;
  }
  if (event.type !== 'AllocationReported') return null;
  const run = last?.type === 'AllocationReported' ? reportRunOf(last) : last;
  if (run?.type !== 'AllocationsReported' || !areReportedAlike(run.first, event.report)) return null;
  run.others.push(ownOfReport(event.report));
  return run;
}

function placementRunOf({ placement }: EventOf<'AllocationPlaced'>): StoredEvent {
  return { type: 'AllocationsPlaced', first: placement, others: [] };
}

function reportRunOf({ report }: EventOf<'AllocationReported'>): StoredEvent {
  return { type: 'AllocationsReported', first: report, others: [] };
}

export function packRuns(events: readonly DomainEvent[]): StoredEvent[] {
  const stored: StoredEvent[] = [];
  for (const event of events) {
    const run = joined(stored.at(-1), event);
    if (run) stored[stored.length - 1] = run;
    else stored.push(event);
  }
  return stored;
}

export function unpackRuns(stored: readonly StoredEvent[]): DomainEvent[] {
  const events: DomainEvent[] = [];
  for (const each of stored) {
    if (each.type === 'AllocationsPlaced') {
      events.push({ type: 'AllocationPlaced', placement: each.first });
      for (const own of each.others)
        events.push({ type: 'AllocationPlaced', placement: placementLike(each.first, own) });
    } else if (each.type === 'AllocationsReported') {
      events.push({ type: 'AllocationReported', report: each.first });
      for (const own of each.others) events.push({ type: 'AllocationReported', report: reportLike(each.first, own) });
    } else events.push(each);
  }
  return events;
}
