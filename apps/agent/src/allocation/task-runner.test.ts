import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { eventTypes, isAlive, until, useBench } from '../testing/bench.js';
import { job, MS, OBEDIENT, SECOND, shell } from '../testing/jobs.js';

const bench = useBench();
beforeEach(() => bench.start().then(() => undefined));

const FOR_EVER = 3600 * SECOND;
const command = (Config: object, fields = {}) => ({ Name: 't', Driver: 'raw_exec', Config, ...fields });

test('a batch task runs in its directory, logs both streams, and completes', async () => {
  const id = bench.api.assign(job('batch', [shell('pwd; ls . ../alloc; echo oops >&2; cat')]));
  const report = await bench.reported(id, 'complete');
  expect(eventTypes(report)).toEqual(['Received', 'Task Setup', 'Started', 'Terminated']);
  expect(report.tasks[0]).toMatchObject({ state: 'dead', failed: false, restarts: 0 });
  expect(bench.output(id)).toBe(`${bench.path(id, 't')}\n.:\nlocal\nsecrets\ntmp\n\n../alloc:\ndata\nlogs\ntmp\n`);
  expect(bench.output(id, 't.stderr.0')).toBe('oops\n');
});

test('arguments and variables reach the task exactly, whatever a shell would make of them', async () => {
  const args = ['a b', '', '$(touch x)', `'"; touch x`, '*', 'two\nlines', '-n'];
  const Env = {
    'discovery.type': 'a "b" $c',
    'my-name': 'x\ny',
    IFS: '/',
    OPTIND: 'no',
    PATH: '/nowhere',
    FREE: '`x`',
  };
  const print = 'console.log(JSON.stringify([process.argv.slice(1), process.env]))';
  const task = command({ command: process.execPath, args: ['-e', print, ...args, '${NOMAD_TASK_NAME}'] }, { Env });
  const id = bench.api.assign(job('batch', [task]));
  await bench.reported(id, 'complete');
  const [argv, env] = JSON.parse(bench.output(id));
  expect(argv).toEqual([...args, 't']);
  expect(env).toMatchObject({ ...Env, NOMAD_ALLOC_ID: id });
  expect(Object.keys(env).filter((name) => /^drover_/i.test(name))).toEqual([]);
  expect(existsSync(bench.path(id, 't', 'x'))).toBe(false);
});

test.each([
  [{ command: 'no-such-program' }, {}, /command "no-such-program" was not found/],
  [{ command: '/etc/passwd' }, {}, /"\/etc\/passwd" is not executable/],
  [{ command: 'true', work_dir: '/no/such/place' }, {}, /work_dir "\/no\/such\/place" is not a directory/],
  [{ command: 'true', args: ['${A}'.repeat(30)] }, { Env: { A: 'x'.repeat(100_000) } }, /too long for this system/],
])('%j is a driver failure that says why', async (config, fields, message) => {
  const RestartPolicy = { Attempts: 2, Delay: 60 * SECOND };
  const report = await bench.reported(
    bench.api.assign(job('service', [command(config, fields)], { RestartPolicy })),
    'failed',
  );
  expect(report.tasks[0]!.events.slice(-2)).toMatchObject([
    { type: 'Driver Failure', message: expect.stringMatching(message) },
    { type: 'Not Restarting', failsTask: true },
  ]);
});

test('a failing task is restarted until its attempts run out', async () => {
  const RestartPolicy = { Attempts: 2, Delay: 10 * MS, Interval: FOR_EVER, Mode: 'fail' };
  const id = bench.api.assign(job('batch', [shell('echo run; exit 3')], { RestartPolicy }));
  const { tasks } = await bench.reported(id, 'failed');
  expect(bench.output(id)).toBe('run\nrun\nrun\n');
  expect(tasks[0]).toMatchObject({ failed: true, restarts: 2 });
  expect(tasks[0]!.events.slice(-2)).toMatchObject([{ type: 'Terminated', exitCode: 3 }, { type: 'Not Restarting' }]);
});

test('a task that fails takes its siblings with it', async () => {
  const id = bench.api.assign(job('service', [shell(OBEDIENT), shell(OBEDIENT, { Name: 'side' })]));
  const [sibling] = await bench.pids(id, 1, 'side.stdout.0');
  await bench.pids(id);
  bench.exit(id, 1);
  const report = await bench.reported(id, 'failed');
  expect(await isAlive(sibling!)).toBe(false);
  expect(report.tasks.map((task) => task.failed)).toEqual([true, false]);
  expect(eventTypes(report, 1)).toContain('Sibling Task Failed');
});

test.each([
  ['', 'INT'],
  ['SIGUSR1', 'USR1'],
])('with kill_signal %j a stop sends SIG%s, and the last words are logged', async (KillSignal, name) => {
  const script = `trap 'echo bye; exit 7' ${name}; echo $$; while :; do sleep 0.05; done`;
  const id = bench.api.assign(job('batch', [shell(script, { KillSignal, KillTimeout: FOR_EVER })]));
  const [pid] = await bench.pids(id);
  bench.api.change(id, { desired: 'stop' });
  const report = await bench.reported(id, 'complete');
  expect(bench.output(id)).toBe(`${pid}\nbye\n`);
  expect(report.tasks[0]!.events.slice(-3)).toMatchObject([{ type: 'Killing' }, { exitCode: 7 }, { type: 'Killed' }]);
});

const STRAYS = `
  say='echo $$ >>pids; exec sleep 600'
  sh -c "$say" &
  setsid sh -c "$say" &
  (setsid sh -c "$say" >/dev/null 2>&1 &)
  (setsid env -i sh -c "$say" &)
  (env -i sh -c "$say" >/dev/null 2>&1 &)
  until [ "$(cat pids | wc -l)" = 5 ]; do sleep 0.05; done; cat pids`;

test('a stop ends the whole tree: children that ignore the signal, left the session or lost their parent', async () => {
  const id = bench.api.assign(job('service', [shell(`${STRAYS}; trap '' INT; sleep 600`, { KillTimeout: 200 * MS })]));
  const pids = await bench.pids(id, 5);
  bench.api.change(id, { desired: 'stop' });
  const report = await bench.reported(id, 'complete');
  expect(await Promise.all(pids.map(isAlive))).toEqual(Array(5).fill(false));
  expect(report.tasks[0]!.events.at(-2)).toMatchObject({ exitCode: 137, signal: 9 });
});

test('what a finished task leaves behind is ended before it is complete, and nothing else is', async () => {
  const bystander = bench.api.assign(job('service', [shell(OBEDIENT)]));
  const id = bench.api.assign(job('batch', [shell(STRAYS, { KillTimeout: FOR_EVER })]));
  await bench.reported(id, 'complete');
  expect(await Promise.all((await bench.pids(id, 5)).map(isAlive))).toEqual(Array(5).fill(false));
  expect(await isAlive((await bench.pids(bystander))[0]!)).toBe(true);
});

test('a task that signals its own process group keeps its logs and exit code', async () => {
  const id = bench.api.assign(job('batch', [shell(`trap '' TERM; kill 0; echo after; exit 4`)]));
  const report = await bench.reported(id, 'failed');
  expect(report.tasks[0]!.events.at(-2)).toMatchObject({ exitCode: 4 });
  expect(bench.output(id)).toBe('after\n');
});

test('a stop leaves discovery, then waits out the shutdown delay unless told to skip it', async () => {
  const group = { Services: [{ Name: 'api' }], ShutdownDelay: FOR_EVER };
  const id = bench.api.assign(job('service', [shell(OBEDIENT)], group));
  await bench.reported(id, (report) => report.services.length === 1);
  bench.api.change(id, { desired: 'stop' });
  const leaving = await bench.reported(id, (report) => report.services.length === 0);
  expect(leaving.status).toBe('running');
  const skippedAtMs = Date.now();
  bench.api.change(id, { skipShutdownDelay: true });
  const { tasks } = await bench.reported(id, 'complete');
  expect(tasks[0]!.events.find((event) => event.type === 'Killing')!.timeMs).toBeGreaterThanOrEqual(skippedAtMs);
});

test('a requested restart leaves discovery first, uses no attempt, and is answered once the task runs', async () => {
  const id = bench.api.assign(job('service', [shell(OBEDIENT)], { Services: [{ Name: 'api' }] }));
  await bench.reported(id, 'running');
  await bench.pids(id);
  expect(await bench.api.call(id, { method: 'restart', task: null })).toEqual({ kind: 'done' });
  const [first, second] = await bench.pids(id, 2);
  expect([await isAlive(first!), await isAlive(second!)]).toEqual([false, true]);

  const { tasks } = await bench.reported(id, (report) => report.tasks[0]!.restarts === 1 && report.services.length);
  const timeOf = (type: string) => tasks[0]!.events.find((event) => event.type === type)!.timeMs;
  expect(timeOf('Killing') - timeOf('Restart Signaled')).toBeGreaterThanOrEqual(250);
  expect(bench.api.history.find((report) => eventTypes(report).at(-1) === 'Restart Signaled')!.services).toEqual([]);
});

test('a signal goes to the command, and an unknown one is refused', async () => {
  const id = bench.api.assign(job('service', [shell(`trap 'echo reloaded' HUP; ${OBEDIENT}`)]));
  await Promise.all([bench.pids(id), bench.reported(id, 'running')]);
  expect(await bench.api.call(id, { method: 'signal', task: 't', signal: 'sighup' })).toEqual({ kind: 'done' });
  await until(() => bench.output(id).endsWith('reloaded\n'));
  expect(await bench.api.call(id, { method: 'signal', task: 't', signal: 'constructor' })).toMatchObject({
    code: 'invalid',
  });
});

test('a new allocation waits for one that is stopping to free its static port', async () => {
  const ports = [{ label: 'http', value: 8080, to: null, static: true }];
  const old = bench.api.assign(job('service', [shell(`trap '' INT; ${OBEDIENT}`, { KillTimeout: FOR_EVER })]), {
    ports,
  });
  const [oldPid] = await bench.pids(old);
  bench.api.change(old, { desired: 'stop' });
  const id = bench.api.assign(job('batch', [shell(`kill -0 ${oldPid} && echo both || echo alone`)]), { ports });
  await bench.reported(id, (report) => /to stop and free port 8080/.test(report.tasks[0]!.events.at(-1)!.message));
  bench.exit(old, 0);
  await bench.reported(id, 'complete');
  expect(bench.output(id)).toBe('alone\n');
});

test('logs rotate by size and count, at the ends of lines, and lose none', async () => {
  const LogConfig = { MaxFiles: 3, MaxFileSizeMB: 1 };
  const id = bench.api.assign(job('batch', [shell('seq 1 900000; seq 1 300000 >&2', { LogConfig })]));
  await bench.reported(id, 'complete');
  const filesOf = (stream: string) =>
    Array.from({ length: 10 }, (_, index) => bench.output(id, `t.${stream}.${index}`)).filter(Boolean);
  const numbers = (from: number, to: number) =>
    Array.from({ length: to - from + 1 }, (_, i) => `${from + i}\n`).join('');

  const kept = filesOf('stdout');
  expect(kept).toHaveLength(3);
  expect(bench.output(id, 't.stdout.0')).toBe('');
  expect(kept.map((text) => text.length <= 1024 * 1024 && text.endsWith('\n'))).toEqual([true, true, true]);
  expect(kept.join('') === numbers(parseInt(kept[0]!, 10), 900_000)).toBe(true);
  expect(filesOf('stderr').join('') === numbers(1, 300_000)).toBe(true);
});

test('binary output without line ends survives rotation', async () => {
  const script = 'head -c 1500000 /dev/urandom | tr -d "\\n" >data; cat data';
  const id = bench.api.assign(job('batch', [shell(script, { LogConfig: { MaxFiles: 2, MaxFileSizeMB: 1 } })]));
  await bench.reported(id, 'complete');
  const logged = [0, 1].map((index) => readFileSync(bench.path(id, 'alloc', 'logs', `t.stdout.${index}`)));
  expect(Buffer.concat(logged).equals(readFileSync(bench.path(id, 't', 'data')))).toBe(true);
});

test('a task whose logs cannot be written carries on', async () => {
  const id = bench.api.assign(
    job('batch', [shell('until [ -e go ]; do sleep 0.05; done; rm -r ../alloc/logs; seq 300000')]),
  );
  await bench.reported(id, 'running');
  writeFileSync(bench.path(id, 't', 'go'), '');
  expect((await bench.reported(id, (report) => report.tasks[0]!.state === 'dead')).status).toBe('complete');
});

test('with logs disabled none are kept, and asking for them says so', async () => {
  const id = bench.api.assign(job('batch', [shell('echo hi', { LogConfig: { Disabled: true } })]));
  await bench.reported(id, 'complete');
  expect(existsSync(bench.path(id, 'alloc', 'logs', 't.stdout.0'))).toBe(false);
  const from = { origin: 'start', offset: 0 } as const;
  expect(await bench.api.call(id, { method: 'readLog', task: 't', stream: 'stdout', from, wait: false })).toMatchObject(
    {
      message: 'Logs are disabled for task "t"',
    },
  );
});
