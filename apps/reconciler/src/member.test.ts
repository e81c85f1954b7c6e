import { describe, expect, test } from '@jest/globals';
import {
  decodeLogRecord,
  decodeRequest,
  encodeLogRecord,
  encodeRequest,
  follow,
  MAX_COMMIT_BYTES,
  State,
  type Command,
  type Commit,
} from '#libs/domain';
import {
  evaluateJob,
  HOUR,
  MINUTE,
  refused,
  registerJob,
  registerNode,
  SECOND,
  seededIds,
  service,
  START_MS,
  stopJob,
} from '../../../libs/domain/src/testing/index.js';
import { Member, TICK_MS } from './member.js';

/** Members around one log in memory. All read it as soon as it is written, unless they are paused. */
class Region {
  nowMs = START_MS;
  /** What the API hears; null while it is down. */
  heardNodeIds: string[] | null = [];
  appends: 'work' | 'fail' | 'land but fail' | 'vanish' = 'work';
  idsFail = false;
  readonly log = [encodeLogRecord({ type: 'genesis', logId: 'test' })];
  readonly state = new State();
  readonly commits: Commit[] = [];
  readonly faults: string[] = [];
  readonly paused = new Set<Member>();
  private readonly replicas = new Map<Member, { replica: State; read: number }>();
  private readonly newId = seededIds();
  private read = 0;

  start(instance: string): Member {
    const replica = new State();
    for (const text of this.log) follow(replica, decodeLogRecord(text));
    const member = new Member(
      replica,
      { instance, nodeTimeoutMs: 10 * SECOND, collectAfterMs: HOUR },
      {
        wallMs: () => this.nowMs,
        steadyMs: () => this.nowMs,
        newId: () => {
          if (this.idsFail) throw new Error('no ids today');
          return this.newId();
        },
        onFault: (subject) => this.faults.push(subject),
      },
    );
    this.replicas.set(member, { replica, read: this.log.length });
    return member;
  }

  request(command: Command, id = this.newId(), expiry = this.nowMs + MINUTE) {
    return decodeRequest(encodeRequest({ type: 'request', id, expiry, actor: 'ann', command }));
  }

  /** The answer as its sender reads it from the log, if there is one yet. */
  send(command: Command, id = this.newId(), expiry?: number) {
    for (const member of this.awake()) member.onRequest(this.request(command, id, expiry));
    this.settle();
    return this.commits.find(({ commandId }) => commandId === id)?.result;
  }

  wait(durationMs: number): void {
    for (let ticks = 0; ticks < durationMs / TICK_MS; ticks++) {
      this.nowMs += TICK_MS;
      const heard = this.heardNodeIds && ({ type: 'NodesHeard', nodeIds: this.heardNodeIds } as const);
      const signals = [heard, ...this.awake().map((member) => member.takeSignal())];
      for (const member of this.awake()) {
        for (const signal of signals) if (signal) member.onSignal(signal);
        member.tick();
      }
      this.settle();
    }
  }

  settle(): void {
    while (
      this.awake()
        .map((member) => this.step(member))
        .includes(true)
    );
    for (const text of this.log.slice(this.read)) {
      const applied = follow(this.state, decodeLogRecord(text));
      if (applied) this.commits.push(applied.commit);
    }
    this.read = this.log.length;
  }

  private step(member: Member): boolean {
    const reader = this.replicas.get(member)!;
    const worked = member.work();
    const batch = member.takeBatch();
    if (batch && (this.appends === 'work' || this.appends === 'land but fail')) this.log.push(...batch);
    if (batch) member.appended(this.appends === 'work' || this.appends === 'vanish');
    const unread = this.log.slice(reader.read);
    for (const text of unread) follow(reader.replica, decodeLogRecord(text));
    reader.read = this.log.length;
    member.observe();
    return worked || unread.length > 0;
  }

  private awake(): Member[] {
    return [...this.replicas.keys()].filter((member) => !this.paused.has(member));
  }
}

function led(): { region: Region; writer: Member } {
  const region = new Region();
  const writer = region.start('first');
  region.settle();
  return { region, writer };
}

function applyPool(name: string, description = ''): Command {
  return { type: 'ApplyPool', name, description, meta: {} };
}

describe('election', () => {
  test('of two that start together, one leads and founds the region, and its heartbeat keeps it there', () => {
    const region = new Region();
    const members = [region.start('first'), region.start('second')];
    region.wait(MINUTE);
    expect(members.map(({ leads }) => leads)).toEqual([true, false]);
    expect(region.state.position.epoch).toBe(1);
    expect(region.commits).toMatchObject([{ index: 1, cause: 'founding' }]);
  });

  test('a request that arrives during the election is answered', () => {
    const region = new Region();
    region.start('first');
    expect(region.send(applyPool('early'))).toEqual({ ok: true });
  });

  test('a restart of the same instance takes over at once', () => {
    const { region, writer } = led();
    region.paused.add(writer);
    const again = region.start('first');
    region.settle();
    expect([again.leads, region.state.position.epoch]).toEqual([true, 2]);
  });

  test('a standby takes over at once from a writer that resigns', () => {
    const { region, writer } = led();
    const standby = region.start('second');
    standby.onSignal(writer.resign()!);
    region.settle();
    expect([writer.leads, standby.leads]).toEqual([false, true]);
  });

  test('a paused writer is replaced, and what it appends on waking changes nothing', () => {
    const { region, writer } = led();
    const standby = region.start('second');
    writer.onRequest(region.request(applyPool('stale')));
    region.paused.add(writer);
    region.wait(5 * SECOND);
    region.paused.clear();
    region.wait(MINUTE);
    expect([writer.leads, standby.leads]).toEqual([false, true]);
    expect(region.log.at(-1)).toContain('stale');
    expect(region.state.pools.get('stale')).toBeUndefined();
    expect(region.send(applyPool('fresh'))).toEqual({ ok: true });
  });

  test('a writer that cannot append stops its heartbeat', () => {
    const { region, writer } = led();
    region.appends = 'fail';
    region.send(applyPool('stuck'));
    expect(writer.takeSignal()).toEqual({ type: 'WriterAlive', epoch: 1 });
    region.nowMs += 5 * SECOND;
    expect(writer.takeSignal()).toBeNull();
  });
});

describe('commands', () => {
  test('a refusal is a commit too, with who asked and no events', () => {
    const { region } = led();
    region.send(stopJob());
    expect(region.commits.at(-1)).toMatchObject({
      actor: 'ann',
      cause: 'StopJob',
      result: { code: 'not-found' },
      events: [],
    });
  });

  test('a repeat takes effect once, also under the next writer', () => {
    const { region } = led();
    region.send(applyPool('once'), 'id');
    region.send(applyPool('once'), 'id');
    region.start('first');
    region.settle();
    region.send(applyPool('once'), 'id');
    expect(region.commits.filter(({ commandId }) => commandId === 'id')).toHaveLength(1);
  });

  test('after a flood, one commit makes replicas forget its ids, and only once they have expired', () => {
    const { region } = led();
    for (let sent = 0; sent < 1100; sent++) region.send(applyPool('flood'));
    const { index } = region.state.position;
    region.wait(MINUTE);
    expect([region.state.answered.size, region.state.position.index]).toEqual([1100, index]);
    region.wait(5 * MINUTE);
    expect([region.state.answered.size, region.state.position.index]).toEqual([0, index + 1]);
  });

  test("a lone job's answer goes out before the job is looked at again, and several share a batch", () => {
    const { region, writer } = led();
    const urgencies = (...jobIds: string[]) => {
      for (const jobId of jobIds) writer.onRequest(region.request(registerJob(service({ id: jobId }))));
      const seen = [];
      while (writer.work()) seen.push(writer.hasUrgentBatch);
      region.settle();
      return seen;
    };
    expect(urgencies('alone')).toEqual([true, false]);
    expect(urgencies('first', 'second')).toEqual([false, false, true, false]);
  });

  test('one that has expired is refused', () => {
    const { region } = led();
    expect(region.send(applyPool('late'), 'id', region.nowMs - 1)).toMatchObject(refused('internal', 'expired'));
    expect(region.state.pools.get('late')).toBeUndefined();
  });

  test.each(['fail', 'land but fail', 'vanish'] as const)(
    'when appends %s, each commit counts once in the end',
    (appends) => {
      const { region, writer } = led();
      region.appends = appends;
      region.send(applyPool('one'), 'one');
      region.send(applyPool('two'), 'two');
      region.appends = 'work';
      region.wait(10 * SECOND);
      expect(region.commits.map(({ commandId }) => commandId)).toEqual([null, 'one', 'two']);
      expect(writer.isIdle).toBe(true);
    },
  );

  test('commit time never goes back, though the clock does', () => {
    const { region } = led();
    region.nowMs -= 10 * SECOND;
    region.send(applyPool('p'));
    expect(region.commits.map(({ time }) => time)).toEqual([START_MS, START_MS]);
  });

  test('after a writer whose clock was far ahead, time runs on and deadlines still fall due', () => {
    const { region } = led();
    region.nowMs += 1000 * HOUR;
    region.send(registerJob(service()));
    region.nowMs -= 1000 * HOUR;
    region.start('first');
    region.wait(9 * MINUTE);
    expect(region.state.deployments.all()).toMatchObject([{ status: 'running' }]);
    region.wait(2 * MINUTE);
    expect(region.state.deployments.all()).toMatchObject([{ status: 'failed' }]);
  });

  test('one whose commit is too large is refused, and the writer goes on', () => {
    const { region } = led();
    expect(region.send(applyPool('p', 'x'.repeat(MAX_COMMIT_BYTES)))).toMatchObject(
      refused('too-large', `${MAX_COMMIT_BYTES}`),
    );
    expect(region.send({ type: 'DeletePool', name: 'p' })).toMatchObject({ code: 'not-found' });
  });

  test('one whose decision throws half-way is refused, and leaves nothing behind', () => {
    const { region } = led();
    region.idsFail = true;
    expect(region.send(registerJob(service()))).toMatchObject(refused('internal', 'no ids today'));
    region.idsFail = false;
    expect(region.faults).toEqual(['RegisterJob']);
    expect(region.send(registerJob(service(), { enforceIndex: 0 }))).toMatchObject({ ok: true });
  });
});

describe('what the writer does by itself', () => {
  test('it gives room to the highest priority', () => {
    const { region } = led();
    for (const Priority of [20, 80, 50])
      region.send(registerJob(service({ id: `p${Priority}`, memoryMiB: 1000, job: { Priority } })));
    region.send(registerNode('a'));
    expect(region.state.allocations.all()).toMatchObject([{ jobId: 'p80' }]);
  });

  test('a job whose pass throws holds up no command, and is placed at its next change', () => {
    const { region } = led();
    region.send(registerJob(service()));
    region.idsFail = true;
    expect(region.send(registerNode('a'))).toEqual({ ok: true });
    expect(region.faults).toContain('job default/web');
    region.idsFail = false;
    region.send(evaluateJob());
    expect(region.state.allocations.size).toBe(1);
  });

  test('it marks a silent node down, but none for an outage of the API', () => {
    const { region } = led();
    for (const nodeId of ['a', 'b']) region.send(registerNode(nodeId));
    region.heardNodeIds = null;
    region.wait(MINUTE);
    region.heardNodeIds = ['a'];
    region.wait(5 * SECOND);
    expect(region.state.nodes.get('b')?.status).toBe('ready');
    region.wait(10 * SECOND);
    expect(['a', 'b'].map((nodeId) => region.state.nodes.get(nodeId)?.status)).toEqual(['ready', 'down']);
  });

  test("a new writer keeps the last one's deadlines", () => {
    const { region } = led();
    region.send(registerJob(service()));
    region.wait(6 * MINUTE);
    region.start('first');
    region.wait(4 * MINUTE - TICK_MS);
    expect(region.state.deployments.all()).toMatchObject([{ status: 'running' }]);
    region.wait(TICK_MS);
    expect(region.state.deployments.all()).toMatchObject([{ status: 'failed' }]);
  });

  test('it collects garbage', () => {
    const { region } = led();
    region.send(registerJob(service()));
    region.send(stopJob());
    region.nowMs += HOUR;
    region.wait(TICK_MS);
    expect(region.state.jobs.size).toBe(0);
  });
});
