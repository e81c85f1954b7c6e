import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { startAgent, stopAllTasks } from './index.js';
import { eventTypes, isAlive, until, useBench } from './testing/bench.js';
import { job, MS, OBEDIENT, SECOND, shell } from './testing/jobs.js';

const bench = useBench();
const obedient = (group = {}) => job('service', [shell(OBEDIENT)], group);

async function running(spec = obedient()): Promise<{ id: string; pid: number }> {
  const id = bench.api.assign(spec);
  await bench.reported(id, 'running');
  return { id, pid: (await bench.pids(id))[0]! };
}

describe('after kill -9 of its process group', () => {
  test('tasks run and log on, and the next agent adopts them and can stop them', async () => {
    bench.spawn();
    const script = 'echo $$; until [ -e go ]; do sleep 0.05; done; seq 300000 >&2; exec sleep 600';
    const { id, pid } = await running(job('service', [shell(script, { LogConfig: { MaxFileSizeMB: 1 } })]));
    await bench.killSpawned();
    writeFileSync(bench.path(id, 't', 'go'), '');
    await until(() => bench.output(id, 't.stderr.1').endsWith('\n300000\n'));

    bench.spawn();
    await until(() => bench.api.hellos.length === 2);
    const [first, second] = bench.api.hellos;
    expect(second).toMatchObject({ nodeId: first!.nodeId, secret: first!.secret, profile: first!.profile });
    expect(second!.reports).toMatchObject([{ status: 'running', tasks: [{ restarts: 0 }] }]);
    bench.api.change(id, { desired: 'stop' });
    await bench.reported(id, 'complete');
    expect([await isAlive(pid), await bench.pids(id)]).toEqual([false, [pid]]);
  });

  test('the exit code of a task that ended meanwhile is learned', async () => {
    bench.spawn();
    const { id, pid } = await running(job('batch', [shell(OBEDIENT)]));
    await bench.killSpawned();
    bench.exit(id, 42);
    await until(async () => !(await isAlive(pid)));
    await bench.start();
    expect((await bench.reported(id, 'failed')).tasks[0]!.events.at(-2)).toMatchObject({ exitCode: 42 });
  });

  test('no task starts twice, wherever in its start the agent was', async () => {
    const ids: string[] = [];
    for (const delayMs of [0, 5, 15, 30, 60, 100]) {
      const hellos = bench.api.hellos.length;
      bench.spawn();
      await until(() => bench.api.hellos.length > hellos);
      for (let copy = 0; copy < 4; copy++) ids.push(bench.api.assign(job('batch', [shell('echo once')])));
      await sleep(delayMs);
      await bench.killSpawned();
    }
    await bench.start();
    for (const id of ids) await bench.reported(id, 'complete');
    expect(ids.map((id) => bench.output(id))).toEqual(ids.map(() => 'once\n'));
  });
});

describe('a restarted agent', () => {
  test('remembers the restart attempts that a task has used', async () => {
    await bench.start();
    const { id } = await running(obedient({ RestartPolicy: { Attempts: 1, Delay: MS, Mode: 'fail' } }));
    bench.exit(id, 1);
    await bench.pids(id, 2);
    await bench.agent!.stop();
    await bench.start();
    bench.exit(id, 1);
    expect((await bench.reported(id, 'failed')).tasks[0]!.restarts).toBe(1);
  });

  test('stops what the full list lacks, restarts none of it, and deletes its directory', async () => {
    await bench.start();
    const restartable = obedient({ RestartPolicy: { Attempts: 5, Delay: MS } });
    const starts = join(bench.dataDir, 'starts');
    const alive = await running(restartable);
    const ended = await running(
      job('service', [shell(`echo >>'${starts}'; ${OBEDIENT}`)], { RestartPolicy: { Attempts: 5, Delay: MS } }),
    );
    await bench.agent!.stop();
    bench.exit(ended.id, 1);
    await until(
      async () => !(await isAlive(ended.pid)) && existsSync(join(bench.dataDir, 'state', ended.id, 'runs/t/exit')),
    );
    bench.api.cutOff();
    for (const { id } of [alive, ended]) bench.api.remove(id);
    await bench.start();
    await sleep(300);
    bench.api.reachable = true;
    await until(() => [alive, ended].every(({ id }) => !existsSync(bench.path(id))));
    expect([await isAlive(alive.pid), readFileSync(starts, 'utf8')]).toEqual([false, '\n']);
  });

  test('runs again what stopAllTasks ended, and counts neither a failure nor a restart', async () => {
    await bench.start();
    const stubborn = job('batch', [shell(`trap '' INT; ${OBEDIENT}`, { KillTimeout: 3600 * SECOND })]);
    const copies = [await running(), await running(stubborn)];
    await bench.agent!.stop();
    await stopAllTasks(bench.dataDir);
    expect(await Promise.all(copies.map(({ pid }) => isAlive(pid)))).toEqual([false, false]);
    await bench.start();
    for (const { id } of copies) {
      const report = await bench.reported(id, (each) => eventTypes(each).slice(-2).join() === 'Killed,Started');
      expect(report).toMatchObject({ status: 'running', tasks: [{ restarts: 0, failed: false }] });
    }
  });

  test('names a record that it cannot read, and leaves it alone', async () => {
    const path = join(bench.dataDir, 'node.json');
    writeFileSync(path, '{"type":"node","v":2}');
    await expect(bench.start()).rejects.toThrow(/node\.json: node has version 2/);
    expect(readFileSync(path, 'utf8')).toBe('{"type":"node","v":2}');
    rmSync(path);
  });
});

test('a data directory serves one agent at a time', async () => {
  await bench.start();
  await expect(startAgent(bench.options())).rejects.toThrow(/in use by another Drover/);
  await expect(stopAllTasks(bench.dataDir)).rejects.toThrow(/in use by another Drover/);
});

test('it registers through the first address that answers, with what it was told and what it found', async () => {
  await bench.start({ addresses: ['http://127.0.0.1:1', bench.api.url], cpuMhz: 1234, meta: { rack: 'r1' } });
  const { profile } = await until(() => bench.api.hellos[0]);
  expect(profile).toMatchObject({
    address: '127.0.0.1',
    drivers: ['raw_exec'],
    meta: { rack: 'r1' },
    resources: { cpuMhz: 1234 },
  });
  expect(profile.attributes).toMatchObject({
    'driver.raw_exec': '1',
    'kernel.name': process.platform,
    'nomad.service_discovery': 'true',
    'nomad.version': '1.11.3',
    'os.signals': expect.stringContaining('SIGHUP,'),
  });
});

test('with raw_exec off it offers no driver and starts nothing', async () => {
  await bench.start({ rawExec: false });
  const report = await bench.reported(bench.api.assign(obedient()), 'failed');
  expect(bench.api.hellos[0]!.profile.drivers).toEqual([]);
  expect(report.tasks[0]!.events.at(-2)!.message).toMatch(/no raw_exec driver/);
});

test('it ignores assignments of an older index', async () => {
  await bench.start();
  const { pid } = await running();
  const mark = { logId: bench.api.logId, index: 1 };
  bench.api.send({ type: 'Assignments', mark, full: true, assignments: [], removedIds: [], releasedKeys: [] });
  await until(() => bench.api.hellos.length === 2);
  await running();
  expect(await isAlive(pid)).toBe(true);
});

test('it gives up on another log, also after a restart, and leaves its tasks running', async () => {
  await bench.start();
  const { id, pid } = await running();
  await bench.agent!.stop();
  bench.api.remove(id);
  bench.api.logId = 'log-2';
  const { failed } = await bench.start();
  expect((await failed).message).toMatch(/belongs to log log-1, but the API serves log log-2/);
  expect(await isAlive(pid)).toBe(true);
});

test('an allocation that arrives already stopped never starts, and its report outnumbers the last', async () => {
  await bench.start();
  const id = bench.api.assign(obedient(), { desired: 'stop', reportSeq: 70 });
  expect((await bench.reported(id, 'complete')).seq).toBeGreaterThan(70);
  expect(existsSync(bench.path(id))).toBe(false);
});

test('stop_on_client_after stops only its own group, and only when the API is out of reach', async () => {
  await bench.start();
  const wary = await running(obedient({ Disconnect: { StopOnClientAfter: 100 * MS } }));
  const other = await running();
  await sleep(300);
  expect(await isAlive(wary.pid)).toBe(true);
  bench.api.cutOff();
  await until(async () => !(await isAlive(wary.pid)));
  bench.api.reachable = true;
  expect(eventTypes(await bench.reported(wary.id, 'complete'))).toContain('Disconnected');
  expect(await isAlive(other.pid)).toBe(true);
});
