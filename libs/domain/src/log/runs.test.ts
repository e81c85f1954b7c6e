import { expect, test } from '@jest/globals';
import { placementSchema } from '../allocation/model.js';
import { foldReports, unfoldReport } from '../allocation/report-run.js';
import {
  allocationReportSchema,
  taskEventSchema,
  taskStateSchema,
  type AllocationReport,
} from '../allocation/report.js';
import type { DomainEvent } from '../state/events.js';
import { Cluster, service } from '../testing/index.js';
import { decodeLogRecord, encodeLogRecord, type Commit } from './records.js';

/** The types that the events are stored as. They must come back the same. */
function storedAs(events: DomainEvent[]): string[] {
  const heading = { epoch: 1, index: 1, time: 1, actor: '', cause: '', commandId: null, commandExpiry: null };
  const commit: Commit = { type: 'commit', ...heading, result: { ok: true }, events };
  const text = encodeLogRecord(commit);
  expect(decodeLogRecord(text)).toEqual(commit);
  return JSON.parse(text).events.map(({ type }: DomainEvent) => type);
}

const event = { type: 'Terminated', timeMs: 3, message: 'Exit 1', exitCode: 1, signal: 0, failsTask: true };
const times = { startedAtMs: 1, finishedAtMs: null, lastRestartMs: 2 };
const task = { name: 'main', state: 'running' as const, failed: false, restarts: 1, ...times, events: [event] };
const report: AllocationReport = {
  allocId: 'a',
  seq: 1,
  status: 'running',
  description: '',
  serving: true,
  health: { round: 0, healthy: true },
  tasks: [task, { ...task, name: 'side' }],
  services: [],
};

const OTHER_VALUES: Record<string, unknown[]> = {
  status: ['failed'],
  state: ['dead'],
  finishedAtMs: [9],
  startedAtMs: [9, null],
  health: [null, { round: 1, healthy: true }, { round: 0, healthy: false }],
  tasks: [[task]],
  events: [[], [event, event]],
  services: [[{ name: 'web', task: null, portLabel: '', address: '', port: 1, tags: [], passing: true }]],
};

/** The value with one field changed, for every field of its schema, so that a new field cannot be forgotten. */
function variants<Value extends object>(value: Value, schema: { shape: object }): Value[] {
  return Object.keys(schema.shape).flatMap((field) => {
    const own: unknown = Reflect.get(value, field);
    expect(own).toBeDefined();
    const other = typeof own === 'boolean' ? !own : typeof own === 'number' ? own + 1 : 'other';
    return (OTHER_VALUES[field] ?? [other]).map((changed) => ({ ...value, [field]: changed }));
  });
}

test('a report that differs from the one before in any field comes back whole', () => {
  const withTask = (second: object) => ({ ...report, tasks: [task, { ...task, name: 'side', ...second }] });
  const others = [
    ...variants(report, allocationReportSchema),
    ...variants(report.tasks[1]!, taskStateSchema).map(withTask),
    ...variants(event, taskEventSchema).map((changed) => withTask({ events: [changed] })),
  ];
  const joined = others.filter((other) => {
    expect(foldReports([report, other, other]).flatMap(unfoldReport)).toEqual([report, other, other]);
    return storedAs([report, other].map((each) => ({ type: 'AllocationReported', report: each }))).length === 1;
  });
  // Its id, number and services, its task's three times, one of them twice, and its event's time.
  expect(joined).toHaveLength(8);
});

test("a group's placements are one record, which ends at anything else", () => {
  const c = new Cluster('a', 'b');
  c.run(service({ count: 4, port: 'dynamic' }));
  const { census, resources } = c.copy();
  const [a, b, d, e] = c.live().map((alloc) => ({ ...placementSchema.parse(alloc), census, resources }));
  const placed = (placement: typeof a): DomainEvent => ({ type: 'AllocationPlaced', placement: placement! });
  expect(storedAs([a, b, d, e].map(placed))).toEqual(['AllocationsPlaced']);
  expect(storedAs([placed(a), placed(b), { type: 'AllocationLost', allocId: 'x' }, placed(d)])).toEqual([
    'AllocationsPlaced',
    'AllocationLost',
    'AllocationPlaced',
  ]);
  for (const change of [{ canary: true }, { previousId: 'x' }, { waitsFor: ['x'] }, { jobVersion: 7 }]) {
    expect(storedAs([placed(a), placed({ ...b!, ...change })])).toHaveLength(2);
  }
});
