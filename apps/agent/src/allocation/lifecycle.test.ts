import { existsSync, readFileSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { eventTypes, until, useBench } from '../testing/bench.js';
import { job, MS, OBEDIENT, SECOND, shell } from '../testing/jobs.js';

const bench = useBench();
beforeEach(() => bench.start());

const WATCH = { round: 0, check: 'checks', minHealthyMs: 10, deadlineMs: 3_600_000 } as const;
const say = (word) => `echo ${word} >> "$NOMAD_ALLOC_DIR/story"`;
const hook = (Hook, Sidecar = false) => ({ Lifecycle: { Hook, Sidecar } });
const brief = (Name, fields, then = '') => shell(`${say(Name)}; ${then}`, { Name, ...fields });
const lasting = (Name, fields = {}) =>
  shell(`trap '${say(`-${Name}`)}; exit' INT; ${OBEDIENT}`, { Name, KillTimeout: 30 * SECOND, ...fields });
const story = (id) => {
  const path = bench.path(id, 'alloc', 'story');
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
};
const running = (id, ...names) => Promise.all(names.map((name) => bench.pids(id, 1, `${name}.stdout.0`)));
const states = (report) => report.tasks.map((task) => task.state).join(' ');

test('tasks start by their hooks and stop leader first, across restarts of the agent', async () => {
  const tasks = [
    brief('init', hook('prestart'), OBEDIENT),
    lasting('side', hook('prestart', true)),
    lasting('lead', { Leader: true, ShutdownDelay: 100 * MS }),
    lasting('main'),
    brief('after', hook('poststart')),
    brief('clean', hook('poststop'), OBEDIENT),
  ];
  const id = bench.api.assign(job('service', tasks, { Services: [{ Name: 'api' }] }), { healthWatch: WATCH });
  const early = await bench.reported(
    id,
    (report) => states(report) === 'running running pending pending pending pending',
  );
  expect(early).toMatchObject({ serving: false, services: [] });
  await bench.agent.stop();
  bench.exit(id, 0, 'init');
  await bench.start();
  const steady = (report) => report.health && states(report) === 'dead running running running dead pending';
  expect(await bench.reported(id, steady)).toMatchObject({ serving: true, health: { healthy: true }, services: [{}] });

  await running(id, 'side', 'lead', 'main');
  const reportsBefore = bench.api.history.length;
  bench.api.change(id, { desired: 'stop' });
  await running(id, 'clean');
  await bench.agent.stop();
  await bench.start();
  bench.exit(id, 0, 'clean');
  await bench.reported(id, 'complete');
  expect(story(id)).toEqual(['init', 'after', '-lead', '-main', '-side', 'clean']);
  expect(bench.api.history.slice(reportsBefore).map(({ status }) => status)).not.toContain('pending');
});

test('a failed prestart task keeps the main one from starting, and poststop still runs', async () => {
  const tasks = [brief('init', hook('prestart'), 'exit 1'), brief('main', {}), brief('clean', hook('poststop'))];
  const id = bench.api.assign(job('service', tasks), { healthWatch: WATCH });
  const report = await bench.reported(id, 'failed');
  expect([story(id), report.health.healthy]).toEqual([['init', 'clean'], false]);
  expect(eventTypes(report, 1)).toContain('Sibling Task Failed');
});

test('a copy that is stopped before it runs has no poststop', async () => {
  const id = bench.api.assign(job('service', [brief('main', {}), brief('clean', hook('poststop'))]), {
    desired: 'stop',
  });
  await bench.reported(id, 'complete');
  expect(story(id)).toEqual([]);
});

test('a poststop task that keeps failing ends, even in mode delay', async () => {
  const RestartPolicy = { Attempts: 1, Delay: MS, Mode: 'delay' };
  const id = bench.api.assign(
    job('batch', [brief('main', {}), brief('clean', { ...hook('poststop'), RestartPolicy }, 'exit 1')]),
  );
  await bench.reported(id, 'failed');
  expect(story(id)).toEqual(['main', 'clean', 'clean']);
});

test.each([
  ['batch', 'Leader Task Dead', { Leader: true }, {}],
  ['sysbatch', 'Main Tasks Dead', {}, hook('prestart', true)],
])('a %s job completes with %s', async (type, event, main, other) => {
  const id = bench.api.assign(job(type, [brief('main', main), shell('exec sleep 600', other)]));
  expect(eventTypes(await bench.reported(id, 'complete'), 1)).toContain(event);
});

test('a sidecar that exits with 0 is restarted, even in a batch job', async () => {
  const side = lasting('side', { ...hook('poststart', true), RestartPolicy: { Attempts: 1, Delay: MS } });
  const id = bench.api.assign(job('batch', [lasting('main'), side]));
  await running(id, 'side');
  bench.exit(id, 0, 'side');
  expect(await bench.pids(id, 2, 'side.stdout.0')).toHaveLength(2);
});

test('a restart takes the running tasks, and with all tasks runs the lifecycle again', async () => {
  const tasks = [brief('init', hook('prestart')), lasting('main'), brief('clean', hook('poststop'))];
  const id = bench.api.assign(job('service', tasks));
  await bench.reported(id, (report) => report.serving);
  await running(id, 'main');
  expect(await bench.api.call(id, { method: 'restart', task: 'init' })).toMatchObject({ message: 'Task not running' });
  await bench.api.call(id, { method: 'restart', task: null });
  await bench.pids(id, 2, 'main.stdout.0');
  await bench.api.call(id, { method: 'restart', task: null, allTasks: true });
  await bench.pids(id, 3, 'main.stdout.0');
  expect(story(id)).toEqual(['init', '-main', '-main', 'init']);
  await until(
    () =>
      bench.api
        .report(id)
        .tasks.map((task) => task.restarts)
        .join() === '1,2,0',
  );
});
