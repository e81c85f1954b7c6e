import { describe, expect, test } from '@jest/globals';
import { decodeLogRecord, decodeRequest, encodeLogRecord, encodeRequest, follow, State } from '#libs/domain';
import { KEPT_RECEIPTS, RECEIPT_RETENTION_MS, type Command, type Commit, type Delivery } from '#libs/domain';
import {
  HOUR,
  MINUTE,
  registerJob,
  registerNode,
  SECOND,
  seededIds,
  service,
  START_MS,
} from '../../../libs/domain/src/testing/index.js';
import { Writer } from './writer.js';

/** A writer, and a replica that reads each of its commits at once. */
class Bench {
  nowMs = START_MS;
  readonly state = new State();
  readonly commits: Commit[] = [];
  private readonly newId = seededIds();
  private readonly writer: Writer;

  constructor(prepare?: (state: State) => void) {
    follow(this.state, decodeLogRecord(encodeLogRecord({ type: 'genesis', logId: 'test' })));
    prepare?.(this.state);
    const onFault = (_: string, error: Error) => expect(error).toBeUndefined();
    const host = { wallMs: () => this.nowMs, steadyMs: () => this.nowMs, newId: this.newId, onFault };
    this.writer = new Writer(this.state, { instance: 'test', nodeTimeoutMs: 15 * SECOND, collectAfterMs: HOUR }, host);
  }

  post(command: Command, delivery?: Delivery): string {
    const id = this.newId();
    this.writer.accept(
      decodeRequest(encodeRequest({ type: 'request', id, expiry: this.nowMs, actor: 'a', command, delivery })),
    );
    return id;
  }

  send(command: Command, delivery?: Delivery): Commit {
    const id = this.post(command, delivery);
    this.settle();
    return this.commits.find(({ commandId }) => commandId === id)!;
  }

  wait(durationMs: number, heard: string[] = [], stepMs = SECOND): void {
    for (const untilMs = this.nowMs + durationMs; this.nowMs < untilMs; this.settle()) {
      this.nowMs += stepMs;
      this.writer.hear(heard);
      this.writer.tick();
    }
  }

  private settle(): void {
    while (this.writer.work());
    for (const text of this.writer.outbox.takeBatch(this.nowMs))
      this.commits.push(follow(this.state, decodeLogRecord(text))!.commit);
    this.writer.outbox.readBack(this.state.position.index);
  }
}

const applyPool = (name: string): Command => ({ type: 'ApplyPool', name, description: '', meta: {} });
const typesOf = ({ events }: Commit) => events.map(({ type }) => type);

function delivery(key: string, offset?: number, after: string | null = null): Delivery {
  const place = { topicId: 't', mark: `at ${offset}`, partition: 0, offset: offset ?? 0, answeredBefore: 0 };
  return { key, source: '/s', messageId: key, turn: offset === undefined ? null : { after, place } };
}

describe('a delivery', () => {
  test('commits its receipt and its offset with its effect, or with its refusal', () => {
    const bench = new Bench();
    const accepted = bench.send(applyPool('a'), delivery('a', 0));
    expect([accepted.cause, ...typesOf(accepted)]).toEqual([
      'ApplyPool',
      'PoolApplied',
      'MessageReceived',
      'InboxAdvanced',
    ]);
    expect(typesOf(bench.send(applyPool('all'), delivery('b', 4, 'at 0')))).toEqual([
      'MessageReceived',
      'InboxAdvanced',
    ]);
    expect(bench.state.receipts.get('b')).toMatchObject({
      error: expect.stringContaining('built in'),
      spot: { offset: 4 },
    });
  });

  test('changes nothing out of turn, and only the offset as a repeat', () => {
    const bench = new Bench();
    const { index } = bench.send(applyPool('a'), delivery('a'));
    expect(bench.send(applyPool('b'), delivery('b', 1, 'at 0'))).toMatchObject({ result: { ok: false }, events: [] });
    expect(typesOf(bench.send(applyPool('c'), delivery('a', 0)))).toEqual(['InboxAdvanced']);
    expect(bench.state.receipts.all()).toMatchObject([{ key: 'a', index }]);
    expect(bench.send(applyPool('b'), delivery('b', 1, 'at 0')).result.ok).toBe(true);
  });

  test('is remembered for a week', () => {
    const bench = new Bench();
    bench.send(applyPool('a'), delivery('old'));
    bench.wait(RECEIPT_RETENTION_MS, [], 24 * HOUR);
    bench.send(applyPool('a'), delivery('new'));
    expect(bench.state.receipts.size).toBe(2);
    bench.wait(2 * HOUR, [], HOUR);
    expect(bench.state.receipts.all()).toMatchObject([{ key: 'new' }]);
  });

  test('pushes out the oldest receipts once there are too many', () => {
    const bench = new Bench((state) => {
      for (let index = 1; index <= KEPT_RECEIPTS * 1.1; index++)
        state.receipts.put({ key: `k${index}`, index, timeMs: START_MS });
      state.position = { ...state.position, index: 2 * KEPT_RECEIPTS };
    });
    bench.send(applyPool('a'), delivery('new'));
    expect(bench.state.receipts.size).toBe(KEPT_RECEIPTS + 1);
    expect(['k10000', 'k10001', 'new'].map((key) => bench.state.receipts.get(key)?.key)).toEqual([
      undefined,
      'k10001',
      'new',
    ]);
  });
});

describe('a foreign node', () => {
  function working() {
    const bench = new Bench();
    bench.send({ type: 'RegisterForeignNode', nodeId: 'n', profile: registerNode('n').profile, eligible: true });
    bench.send(registerJob(service({ count: 1 })));
    const allocId = bench.state.allocations.all()[0]!.id;
    const report = (healthy: boolean | null = null) =>
      bench.send({
        type: 'ReportForeignAllocations',
        reports: [{ allocId, nodeId: null, status: 'running', description: '', healthy, tasks: null }],
      });
    return { bench, report, health: () => bench.state.allocations.get(allocId)?.health?.healthy };
  }

  test('that gives no verdict gets one after min_healthy_time, in one commit', () => {
    const { bench, report, health } = working();
    report();
    bench.wait(5 * SECOND, ['n']);
    report();
    expect(health()).toBeUndefined();
    bench.wait(MINUTE, ['n']);
    expect(health()).toBe(true);
    expect(bench.commits.filter(({ cause }) => cause === 'foreign-health')).toHaveLength(1);
  });

  test('that never runs its work fails the deployment at healthy_deadline', () => {
    const { bench, health } = working();
    bench.wait(6 * MINUTE, ['n']);
    expect(health()).toBe(false);
    expect(bench.commits.filter(({ cause }) => cause === 'foreign-health')).toHaveLength(1);
  });

  test('may still say that a running copy is unhealthy', () => {
    const { bench, report, health } = working();
    report();
    report(false);
    bench.wait(MINUTE, ['n']);
    expect(health()).toBe(false);
  });

  test('goes down in silence, comes back with a heartbeat, and cannot be claimed by an agent', () => {
    const { bench } = working();
    bench.wait(20 * SECOND);
    expect(bench.state.nodes.get('n')?.status).toBe('down');
    expect(bench.send(registerNode('n')).result).toMatchObject({ code: 'forbidden' });
    bench.send({ type: 'ReviveForeignNode', nodeId: 'n' });
    bench.wait(5 * SECOND);
    expect(bench.state.nodes.get('n')?.status).toBe('ready');
  });
});

test("an agent's command goes ahead of those that wait, unless it is a delivery", () => {
  const bench = new Bench();
  const report: Command = { type: 'ReportAllocations', nodes: [] };
  const waiting = [bench.post(applyPool('a')), bench.post(report, delivery('b'))];
  const first = [bench.post(registerNode('n1')), bench.send(report).commandId];
  expect(bench.commits.flatMap(({ commandId }) => commandId ?? [])).toEqual([...first, ...waiting]);
});
