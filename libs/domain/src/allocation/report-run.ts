// How commands and commits hold reports that tell the same story at different times.
import { z } from 'zod';
import { record } from '../schema/versioned.js';
import {
  allocationReportSchema,
  reportedTime,
  type AllocationReport,
  type TaskEvent,
  type TaskState,
} from './report.js';

const ownSchema = allocationReportSchema.pick({ allocId: true, seq: true, services: true }).extend({
  /** Task by task: when it started, finished and last restarted, and then when each of its events happened. */
  times: z.array(reportedTime.nullable()),
});
type Own = z.infer<typeof ownSchema>;

export const reportRun = record('AllocationsReported', 1, {
  first: allocationReportSchema,
  others: z.array(ownSchema),
});

/** A report, and perhaps those like it that follow. */
export const foldedReportSchema = allocationReportSchema.extend({ alike: z.array(ownSchema).optional() });
export type FoldedReport = z.infer<typeof foldedReportSchema>;

function pairwise<Item>(a: readonly Item[], b: readonly Item[], match: (a: Item, b: Item) => boolean): boolean {
  return a.length === b.length && a.every((item, at) => match(item, b[at] as Item));
}

function eventsMatch(a: TaskEvent, b: TaskEvent): boolean {
  const endAlike = a.exitCode === b.exitCode && a.signal === b.signal && a.failsTask === b.failsTask;
  return a.type === b.type && a.message === b.message && endAlike;
}

function tasksMatch(a: TaskState, b: TaskState): boolean {
  const standAlike = a.state === b.state && a.failed === b.failed && a.restarts === b.restarts;
  return a.name === b.name && standAlike && pairwise(a.events, b.events, eventsMatch);
}

export function areReportedAlike(a: AllocationReport, b: AllocationReport): boolean {
  const judgedAlike =
    a.serving === b.serving && a.health?.round === b.health?.round && a.health?.healthy === b.health?.healthy;
  return (
    a.status === b.status && a.description === b.description && judgedAlike && pairwise(a.tasks, b.tasks, tasksMatch)
  );
}

export function ownOfReport({ allocId, seq, services, tasks }: AllocationReport): Own {
  const times: Own['times'] = [];
  for (const task of tasks) {
    times.push(task.startedAtMs, task.finishedAtMs, task.lastRestartMs);
    for (const { timeMs } of task.events) times.push(timeMs);
  }
  return { allocId, seq, services, times };
}

export function reportLike(first: AllocationReport, { allocId, seq, services, times }: Own): AllocationReport {
  let at = 0;
  const tasks = first.tasks.map((task) => ({
    ...task,
    startedAtMs: times[at++] ?? null,
    finishedAtMs: times[at++] ?? null,
    lastRestartMs: times[at++] ?? null,
    events: task.events.map((event) => ({ ...event, timeMs: times[at++] ?? event.timeMs })),
  }));
  return { ...first, allocId, seq, services, tasks };
}

export function foldReports(reports: readonly AllocationReport[]): FoldedReport[] {
  const folded: FoldedReport[] = [];
  for (const report of reports) {
    const last = folded.at(-1);
    if (!last || !areReportedAlike(last, report)) folded.push(report);
    else if (last.alike) last.alike.push(ownOfReport(report));
    else folded[folded.length - 1] = Object.assign({ alike: [ownOfReport(report)] }, last);
  }
  return folded;
}

export function unfoldReport({ alike = [], ...first }: FoldedReport): AllocationReport[] {
  return [first, ...alike.map((own) => reportLike(first, own))];
}
