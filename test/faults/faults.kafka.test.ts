// One real cluster for the whole file. The last tests leave it unfit for the first.
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { decodeLogRecord, encodeLogRecord, follow, State, type Commit, type DomainEvent } from '#libs/domain';
import { PostgresClient } from '#libs/projections';
import { Witnesses } from '../../libs/log/src/kafka/witnesses.js';
import { until } from '../support/until.js';
import { check } from './check.js';
import type { History } from './history.js';
import { Rig, SERVICES } from './rig.js';
import { Run } from './run.js';
import { schedule } from './schedule.js';

const DAY_MS = 86_400_000;
const SEED = 1;

jest.setTimeout(900_000);
const rig = new Rig();
let run: Run;
let history: History;

beforeAll(async () => {
  // So that a loaded machine is not itself a fault.
  await rig.start({ brokerSessionMs: 6_000, nodeTimeout: '2m' });
  run = new Run(rig);
  await run.operator.runJobs();
});

afterAll(async () => {
  await rig.end();
  rig.remove();
});

async function replay(records?: readonly string[]): Promise<{ state: State; commits: Commit[] }> {
  const state = new State();
  const texts = records ?? (await rig.transcript!.readAgain());
  return { state, commits: texts.flatMap((text) => follow(state, decodeLogRecord(text))?.commit ?? []) };
}

async function sql(statement: string): Promise<void> {
  const client = new PostgresClient(rig.databaseUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

test("a partition's followers vouch for its leader, and for no broker that only thinks that it leads", async () => {
  const witnesses = new Witnesses({ brokers: rig.brokers.direct });
  const { processes, direct } = rig.brokers;
  const topic = 'drover.global.events';
  const vouchedFor = async (leaderId: number) => {
    const followers = direct.filter((_, at) => at + 1 !== leaderId);
    return witnesses.confirm({ topic, index: 0, leaderId, replicaCount: 3, followers }).then(
      () => true,
      () => false,
    );
  };
  await until(async () => {
    const [{ leader }] = await rig.brokers.partitionsOf([topic]);
    const answers = await Promise.all([1, 2, 3].map(vouchedFor));
    expect(answers).toEqual(processes.map((broker) => broker === leader));
    return true;
  }).finally(() => witnesses.close());
});

test('SIGTERM of one of each service fails no request, and ends a followed log cleanly', async () => {
  const [{ ID }] = await rig.client.json<[{ ID: string }]>('GET', 'job/everywhere/allocations');
  const followed = await fetch(`${rig.client.urls[0]}/v1/client/fs/logs/${ID}?task=task&type=stdout&follow=true`);
  const stopped = [rig.writer, ...['api-1', 'drainer-1', 'provisioner-1'].map((name) => rig.named(name))];
  let failures: unknown;
  await run.underLoad(async () => {
    for (const service of stopped) {
      expect(await service.stop()).toBe('exited with code 0');
      await run.untilWritten();
    }
    await run.traffic.stop();
    failures = [...run.traffic.failures]; // Judged once the cluster is whole again, which later tests need.
    await Promise.all(stopped.map((service) => service.start()));
    run.traffic.start();
  });
  expect(failures).toEqual([]);
  expect(rig.writer).not.toBe(stopped[0]);
  expect([followed.status, await followed.text()]).toEqual([200, expect.any(String)]);
});

test('writes go on without a paused leader, and a short seed breaks no promise', async () => {
  await run.underLoad(async () => {
    await run.outlast({ action: 'pause', target: 'leader of events' });
    await run.injector.run(schedule(SEED, 6));
  });
  history = await run.history();
  expect(check(history)).toEqual([]);
});

describe('the checker finds', () => {
  const broken = (doctored: Partial<History>) =>
    new Set(check({ ...history, ...doctored }).map(({ promise }) => promise));
  const answered = () => history.writes.filter(({ key, status }) => key === 'namespace/one' && status === 200);

  async function withCommit(make: (state: State, commits: Commit[]) => DomainEvent[]): Promise<Partial<History>> {
    const { state, commits } = await replay(history.records);
    const { epoch, index, timeMs: time } = state.position;
    const heading = {
      epoch,
      index: index + 1,
      time,
      actor: 'forger',
      cause: 'forgery',
      commandId: null,
      commandExpiry: null,
    };
    const forged = encodeLogRecord({ type: 'commit', ...heading, result: { ok: true }, events: make(state, commits) });
    return { records: [...history.records, forged] };
  }

  test('an answered write that the log lacks', () => {
    const { token } = answered()[0]!;
    expect(broken({ records: history.records.map((text) => text.replace(`"${token}"`, '"gone"')) })).toEqual(
      new Set(['lost']),
    );
  });

  test('a write that was applied twice, or though it was refused', async () => {
    const write = answered()[0]!;
    expect(broken(await withCommit((_, commits) => [...commits[write.index - 1]!.events]))).toEqual(new Set(['twice']));
    expect(broken({ writes: [{ ...write, status: 503 }] })).toEqual(new Set(['twice']));
  });

  test('a read that is behind an answered write', () => {
    const [first, second] = answered();
    const read = { key: first!.key, token: first!.token };
    expect(broken({ reads: [{ ...read, sentMs: second!.answeredMs - 0.01 }] })).toEqual(new Set());
    expect(broken({ reads: [{ ...read, sentMs: second!.answeredMs + 0.01 }] })).toEqual(new Set(['stale']));
  });

  test('a budget that is overspent', async () => {
    const stopAll = (state: State): DomainEvent[] =>
      state.allocationsByJob
        .get('default/rolling')
        .filter(({ stop }) => !stop)
        .map(({ id }) => ({ type: 'AllocationStopped', allocId: id, reason: 'updating', skipShutdownDelay: false }));
    expect(broken(await withCommit(stopAll))).toContain('budget');
  });

  test('a task that ran twice, ended unasked, or was given up for lost', async () => {
    const living = history.runs.find(({ endedMs }) => endedMs === null)!;
    expect(broken({ runs: [living, { ...living, pid: 1 }] })).toEqual(new Set(['restart']));
    expect(broken({ runs: [{ ...living, endedMs: Date.now() }] })).toEqual(new Set(['restart']));
    expect(broken(await withCommit(() => [{ type: 'AllocationLost', allocId: living.allocId }]))).toEqual(
      new Set(['restart']),
    );
  });

  test('a row that is missing from Postgres, which is whole again once it is dropped', async () => {
    await sql("DELETE FROM drover_jobs WHERE key LIKE '%steady%'");
    expect(broken({ verification: await run.verify() })).toEqual(new Set(['replay']));
    await sql('DROP SCHEMA public CASCADE');
    await until(() => rig.client.json('GET', 'job/steady'));
    await rig.untilReady();
  });
});

describe('clocks', () => {
  const writeThroughBoth = async () => {
    for (const api of [0, 1]) {
      expect(await rig.client.askOnly(api, 'PUT', 'namespace/clock', { Name: 'clock' })).toMatchObject({ status: 200 });
    }
  };

  test('a leap ahead and back, on the writer, an API, the drainers and an agent, leaves no trace', async () => {
    const names = [rig.writer.name, 'api-1', 'drainer-1', 'drainer-2', 'agent-1'];
    for (const offsetMs of [400 * DAY_MS, -400 * DAY_MS]) {
      for (const name of names) rig.setClock(name, offsetMs);
      await Promise.all([run.operator.deploy('rolling'), run.operator.drain('agent-1')]);
      await writeThroughBoth();
    }
    for (const name of names) rig.setClock(name, 0);
    const after = await run.history();
    expect(check(after)).toEqual([]);
    expect((await replay(after.records)).state.position.timeMs).toBeLessThan(Date.now() + DAY_MS);
  });

  test('after a writer that started far ahead, writes work and a deadline still falls due', async () => {
    const [first, second] = [rig.named('reconciler-1'), rig.named('reconciler-2')];
    await Promise.all([first.stop(), second.stop()]);
    rig.setClock(first.name, 400 * DAY_MS);
    await first.start();
    await writeThroughBoth();
    await second.start();
    await first.stop();
    await writeThroughBoth();

    // A job that fits nowhere, and so makes no progress.
    const Tasks = [{ Name: 'task', Driver: 'raw_exec', Config: rig.tasks.config, Resources: { MemoryMB: 1_000_000 } }];
    const Update = { MinHealthyTime: 1e6, HealthyDeadline: 1e8, ProgressDeadline: 1e9 };
    await rig.client.json('PUT', 'jobs', { Job: { ID: 'stuck', TaskGroups: [{ Name: 'group', Update, Tasks }] } });
    await until(
      async () => (await rig.client.json<{ Status: string }>('GET', 'job/stuck/deployment')).Status === 'failed',
    );
    expect((await replay()).state.position.timeMs).toBeGreaterThan(Date.now() + 399 * DAY_MS);
  });
});

test('when Kafka is wiped, every service stops and says so, and the tasks run on', async () => {
  const before = rig.tasks.living;
  await rig.brokers.startEmpty();
  for (const service of SERVICES.filter((name) => name !== 'reconciler-1').map((name) => rig.named(name))) {
    expect(await until(() => service.crashes[0])).toMatch(
      /events no longer exists: it was deleted, or Kafka was wiped/,
    );
  }
  expect(rig.tasks.living).toEqual(before);
});
