import { EventEmitter, once } from 'node:events';
import { MAX_REPORTS_BYTES } from '#libs/client';
import type { AllocationReport } from '#libs/domain';

/** How long a task that is leaving waits to hear that discovery knows, before it carries on regardless. */
const RECORDING_PATIENCE_MS = 2000;

interface Entry {
  readonly report: AllocationReport;
  readonly bytes: number;
}

const hasEnded = ({ status }: AllocationReport): boolean => status === 'complete' || status === 'failed';
const endedAtMs = ({ tasks }: AllocationReport): number => Math.max(...tasks.map((task) => task.finishedAtMs ?? 0));

/** What a report that would not fit one message does without, in order. Its status always gets through. */
const SHEDDINGS: readonly ((report: AllocationReport) => AllocationReport)[] = [
  (report) => ({ ...report, tasks: report.tasks.map((task) => ({ ...task, events: task.events.slice(-1) })) }),
  (report) => ({ ...report, services: report.services.map((service) => ({ ...service, tags: [] })) }),
  (report) => ({ ...report, services: [] }),
];

function entryOf(report: AllocationReport, sheddings = SHEDDINGS): Entry {
  const bytes = Buffer.byteLength(JSON.stringify(report));
  const [shed, ...rest] = sheddings;
  return bytes > MAX_REPORTS_BYTES && shed ? entryOf(shed(report), rest) : { report, bytes };
}

function firstBatch(entries: readonly Entry[]): AllocationReport[] {
  let bytes = 0;
  return entries.filter((entry) => (bytes += entry.bytes) <= MAX_REPORTS_BYTES).map((entry) => entry.report);
}

/** The latest report of each allocation, and which of them the log has yet to record. */
export class Outbox {
  /** Called when there is something new to send. */
  onReport: () => void = () => undefined;
  private readonly latest = new Map<string, Entry>();
  private readonly unrecorded = new Set<string>();
  private readonly recordings = new EventEmitter().setMaxListeners(0);

  put(report: AllocationReport): void {
    if (report.seq <= (this.latest.get(report.allocId)?.report.seq ?? -1)) return;
    this.latest.set(report.allocId, entryOf(report));
    this.unrecorded.add(report.allocId);
    this.onReport();
  }

  forget(allocId: string): void {
    this.latest.delete(allocId);
    this.unrecorded.delete(allocId);
  }

  /** What runs, then what ended most recently. After a restart, older ends may not fit; the log has those already. */
  forRegistration(): AllocationReport[] {
    const entries = [...this.latest.values()];
    const live = entries.filter(({ report }) => !hasEnded(report));
    const ended = entries.filter(({ report }) => hasEnded(report) && this.unrecorded.has(report.allocId));
    return firstBatch([...live, ...ended.sort((a, b) => endedAtMs(b.report) - endedAtMs(a.report))]);
  }

  nextBatch(): AllocationReport[] {
    return firstBatch([...this.unrecorded].flatMap((allocId) => this.latest.get(allocId) ?? []));
  }

  markRecorded(allocId: string, seq: number): void {
    const entry = this.latest.get(allocId);
    if (!entry || !this.unrecorded.delete(allocId)) return;
    // A newer report goes to the back, so that a busy allocation starves no other.
    if (entry.report.seq > seq) this.unrecorded.add(allocId);
    else this.recordings.emit(`recorded ${allocId}`);
  }

  /** Resolves once the log has that report or a later one, or patience runs out. */
  async recorded(allocId: string, seq: number, abort: AbortSignal): Promise<void> {
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), RECORDING_PATIENCE_MS);
    const signal = AbortSignal.any([abort, patience.signal]);
    while (!signal.aborted && (this.unrecorded.has(allocId) || (this.latest.get(allocId)?.report.seq ?? -1) < seq)) {
      await once(this.recordings, `recorded ${allocId}`, { signal }).catch(() => undefined);
    }
    clearTimeout(timer);
  }
}
