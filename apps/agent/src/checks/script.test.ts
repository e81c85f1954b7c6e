import { renameSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { eventTypes, until, useBench } from '../testing/bench.js';
import { job, MS, OBEDIENT, SECOND, shell } from '../testing/jobs.js';

const bench = useBench();
beforeEach(() => bench.start());

const service = (script, check = {}) => ({
  Name: 'api',
  Checks: [
    { Type: 'script', Command: '/bin/sh', Args: ['-c', script], Interval: 100 * MS, Timeout: 60 * SECOND, ...check },
  ],
});
const checkIs = (id, status, output = /^/) =>
  until(async () => {
    const outcome = await bench.api.call(id, { method: 'checks' });
    return outcome.checks?.find((check) => check.status === status && output.test(check.output));
  });

test("a script's exit code is its status, and it runs as its task does", async () => {
  const Services = [service('echo $WHO ${NOMAD_TASK_NAME}; head -c 200000 /dev/zero; exit $(cat code || echo 2)')];
  const healthWatch = { round: 0, check: 'checks', minHealthyMs: 10, deadlineMs: 3_600_000 } as const;
  const id = bench.api.assign(job('service', [shell(OBEDIENT, { Services, Env: { WHO: 'me' } })]), { healthWatch });
  const exitWith = (code) => {
    writeFileSync(bench.path(id, 't', 'next'), String(code));
    renameSync(bench.path(id, 't', 'next'), bench.path(id, 't', 'code'));
  };
  await bench.reported(id, 'running');
  expect((await checkIs(id, 'failure', /me t/)).output).toHaveLength(512);
  exitWith(1);
  expect(await bench.reported(id, (report) => report.services[0].passing)).toMatchObject({ serving: false });
  await checkIs(id, 'warning');
  exitWith(0);
  await bench.reported(id, (report) => report.health?.healthy);
});

test('a script that outlasts its timeout fails', async () => {
  const id = bench.api.assign(
    job('service', [shell(OBEDIENT, { Services: [service('sleep 600', { Timeout: 100 * MS })] })]),
  );
  await bench.reported(id, 'running');
  expect(await checkIs(id, 'failure')).toMatchObject({ output: 'nomad: no answer within 100 ms' });
});

test("check_restart restarts the check's task until its attempts are used", async () => {
  const Services = [service('exit 2', { Name: 'alive', TaskName: 't', CheckRestart: { Limit: 2, Grace: MS } })];
  const RestartPolicy = { Attempts: 1, Delay: MS, Mode: 'fail' };
  const tasks = [shell('exec sleep 600'), shell('exec sleep 600', { Name: 'other' })];
  const report = await bench.reported(bench.api.assign(job('service', tasks, { Services, RestartPolicy })), 'failed');
  expect(report.tasks).toMatchObject([
    { restarts: 1, failed: true },
    { restarts: 0, failed: false },
  ]);
  expect(eventTypes(report).slice(-4)).toEqual(['Restart Signaled', 'Killing', 'Terminated', 'Not Restarting']);
  expect(report.tasks[0].events.at(-4).message).toBe('healthcheck: check "alive" unhealthy');
});
