import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { Assignment } from '#libs/domain';
import { eventTypes, until, useBench } from '../testing/bench.js';
import { job, MS, OBEDIENT, SECOND, shell } from '../testing/jobs.js';

const bench = useBench();
const WATCH = { round: 0, check: 'checks', minHealthyMs: 50, deadlineMs: 3_600_000 } as const;

let server: Server;
let requests: IncomingMessage[];
/** Null leaves requests unanswered. */
let status: number | null;

beforeEach(async () => {
  [requests, status] = [[], 200];
  server = createServer((request, response) => {
    requests.push(request);
    if (status !== null) response.writeHead(status).end('some text');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await bench.start();
});
afterEach(() => server.close().closeAllConnections());

function checked(check: object = {}, service: object = {}) {
  const Checks = [{ Type: 'http', Path: '/health', Interval: 100 * MS, Timeout: 60 * SECOND, ...check }];
  const Services = [{ Name: 'api', PortLabel: 'http', Checks, ...service }];
  return job('service', [shell(OBEDIENT)], { Networks: [{ DynamicPorts: [{ Label: 'http' }] }], Services });
}

function assign(spec = checked(), fields: Partial<Assignment> = {}): string {
  const ports = [{ label: 'http', value: (server.address() as AddressInfo).port, to: null, static: false }];
  return bench.api.assign(spec, { ports, healthWatch: WATCH, ...fields });
}

const checkSays = (id: string, output: RegExp) =>
  until(async () => {
    const outcome = await bench.api.call(id, { method: 'checks' });
    return outcome.kind === 'checks' ? outcome.checks.find((check) => output.test(check.output)) : undefined;
  });

test('a failing check is retried long before its interval, and the copy turns healthy when it passes', async () => {
  status = 503;
  const id = assign(checked({ Interval: 3600 * SECOND, Method: 'POST', Header: { Host: ['${NOMAD_JOB_ID}.test'] } }));
  expect(await bench.reported(id, 'running')).toMatchObject({
    serving: false,
    health: null,
    services: [{ passing: false }],
  });
  expect(await checkSays(id, /some text/)).toMatchObject({ status: 'failure', statusCode: 503, service: 'api' });
  status = 200;
  expect(await bench.reported(id, (report) => report.health)).toMatchObject({
    serving: true,
    health: { round: 0, healthy: true },
    services: [{ name: 'api', address: '127.0.0.1', passing: true }],
  });
  expect([requests[0]!.method, requests[0]!.url, requests[0]!.headers.host]).toEqual(['POST', '/health', 'web.test']);
});

test('a copy that misses its deadline is unhealthy, and is still watched', async () => {
  status = null;
  const id = assign(checked({ Timeout: 500 * MS }), { healthWatch: { ...WATCH, deadlineMs: 100 } });
  expect((await bench.reported(id, (report) => report.health)).health).toEqual({ round: 0, healthy: false });
  await checkSays(id, /no answer within 500 ms/);
  status = 200;
  await bench.reported(id, (report) => report.health?.healthy);
});

test('a TCP check follows the port, and a healthy copy that stops answering stops serving', async () => {
  const id = assign(checked({ Type: 'tcp', Path: '' }));
  await bench.reported(id, (report) => report.health?.healthy);
  server.close();
  const report = await bench.reported(id, (each) => !each.serving);
  expect(report).toMatchObject({ health: { healthy: true }, services: [{ passing: false }] });
});

test.each([
  ['task states', checked(), 'task_states'],
  ['a check that updates ignore', checked({ OnUpdate: 'ignore' }), 'checks'],
] as const)('with %s, a failing check steers discovery and not health', async (_name, spec, check) => {
  status = 500;
  const report = await bench.reported(assign(spec, { healthWatch: { ...WATCH, check } }), (each) => each.health);
  expect(report).toMatchObject({ serving: true, health: { healthy: true }, services: [{ passing: false }] });
});

test('a task that fails is unhealthy at once', async () => {
  const id = bench.api.assign(job('service', [shell('exit 1')]), { healthWatch: { ...WATCH, minHealthyMs: 600_000 } });
  expect(await bench.reported(id, 'failed')).toMatchObject({ health: { healthy: false }, serving: false });
});

test('promotion and an in-place update change tags and verdict, and disturb neither task nor check', async () => {
  const id = assign(checked({}, { Tags: ['live'], CanaryTags: ['canary-${NOMAD_ALLOC_INDEX}'] }), { canary: true });
  expect((await bench.reported(id, (report) => report.health)).services[0]!.tags).toEqual(['canary-0']);
  const since = bench.api.history.length;
  bench.api.change(id, { canary: false });
  await bench.reported(id, (report) => report.services[0]?.tags[0] === 'live');
  bench.api.change(id, { healthWatch: { ...WATCH, round: 1 } }, checked({}, { Tags: ['v2'] }));
  const report = await bench.reported(id, (each) => each.health?.round === 1);
  expect(report).toMatchObject({ health: { healthy: true }, services: [{ tags: ['v2'] }], tasks: [{ restarts: 0 }] });
  expect(bench.api.history.slice(since).every((each) => each.serving)).toBe(true);
  expect(await bench.pids(id)).toHaveLength(1);
});

test('a restarted agent keeps results and verdict until a check says otherwise', async () => {
  const id = assign();
  await bench.reported(id, (report) => report.health);
  await bench.agent!.stop();
  status = null;
  await bench.start();
  const { reports } = await until(() => bench.api.hellos[1]);
  expect(reports).toMatchObject([{ serving: true, health: { healthy: true }, services: [{ passing: true }] }]);
  status = 500;
  server.closeAllConnections();
  await bench.reported(id, (report) => !report.services[0]!.passing);
});

test('a restart is answered only once the checks pass again', async () => {
  const id = assign();
  await bench.reported(id, (report) => report.serving);
  let tries = 0;
  server.prependListener('request', () => {
    if (eventTypes(bench.api.report(id)!).includes('Restart Signaled')) status = ++tries > 3 ? 200 : 503;
  });
  await bench.api.call(id, { method: 'restart', task: null });
  expect(await bench.api.call(id, { method: 'checks' })).toMatchObject({ checks: [{ status: 'success' }] });
  expect(tries).toBeGreaterThan(3);
});
