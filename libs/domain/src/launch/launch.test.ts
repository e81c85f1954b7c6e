import { describe, expect, test } from '@jest/globals';
import { planJob } from '../job/plan.js';
import {
  batch,
  Cluster,
  dispatchJob,
  evaluateJob,
  HOUR,
  MINUTE,
  refused,
  registerJob,
  START_MS,
  stopJob,
} from '../testing/index.js';
import { nextLaunchMs } from './cron.js';

const REPORT = { namespace: 'default', jobId: 'report' };
const periodic = (Periodic) => batch({ job: { Periodic } });
const parameterized = (ParameterizedJob = {}, job = {}) => batch({ job: { ParameterizedJob, ...job } });
const childIds = (c: Cluster) =>
  c.state.jobsByParent
    .get('default/report')
    .map(({ jobId }) => jobId)
    .sort();
const childAt = (timeMs: number) => `report/periodic-${timeMs / 1000}`;

test.each([
  ['@daily', 'UTC', '2030-01-02T00:00:00Z'],
  ['0/20 * * * *', 'UTC', '2030-01-01T00:20:00Z'],
  ['*/5 * * * * * *', 'UTC', '2030-01-01T00:00:05Z'],
  ['*/5 * * * * *', 'UTC', '2030-01-01T00:05:00Z'],
  ['0 0 1 1 * 2031', 'UTC', '2031-01-01T00:00:00Z'],
  ['0 9 * * MON-FRI', 'Asia/Tokyo', '2030-01-02T00:00:00Z'],
  ['0 0 L * *', 'UTC', '2030-01-31T00:00:00Z'],
  ['0 0 * * 5L', 'UTC', '2030-01-25T00:00:00Z'],
  ['0 0 1 1 * 2020', 'UTC', null],
  ['0 0 30 2 *', 'UTC', null],
])('%s in %s next falls at %s', (Spec, TimeZone, next) => {
  expect(nextLaunchMs(periodic({ Spec, TimeZone }).Periodic!, START_MS)).toBe(next && Date.parse(next));
});

describe('a periodic job', () => {
  test('runs nothing itself, and launches a child at each of its times', () => {
    const c = new Cluster('a');
    expect(c.run(periodic({ Specs: ['10 * * * *', '40 * * * *'] })).evalId).toBeUndefined();
    c.wait(HOUR);
    expect(childIds(c)).toEqual([childAt(START_MS + 10 * MINUTE), childAt(START_MS + 40 * MINUTE)]);
    c.exit(c.copy(0, childIds(c)[0]));
    expect(c.allocations('report')).toEqual([]);
    expect(c.job('report')).toMatchObject({ status: 'running', children: { pending: 0, running: 1, dead: 1 } });
    expect(c.job(childIds(c)[1]).current.job.spec).toMatchObject({ ParentID: 'report', Periodic: null });
  });

  test('with prohibit_overlap starts no second child, also under a new leader, and makes up for none', () => {
    const c = new Cluster('a');
    c.run(periodic({ Spec: '* * * * *', ProhibitOverlap: true }));
    c.wait(MINUTE + 1);
    c.changeLeader();
    c.wait(3 * MINUTE);
    c.exit(c.copy(0, childIds(c)[0]));
    expect(childIds(c)).toHaveLength(1);
    c.wait(MINUTE);
    expect(childIds(c)).toEqual([childAt(START_MS + MINUTE), childAt(START_MS + 5 * MINUTE)]);
  });

  test('makes one launch for all that an outage missed, and none for the time it was stopped', () => {
    const c = new Cluster('a');
    const spec = periodic({ Spec: '@hourly' });
    c.run(spec);
    c.nowMs += 5.5 * HOUR;
    c.changeLeader();
    expect(childIds(c)).toHaveLength(1);
    c.send(stopJob(REPORT));
    expect(c.job('report').status).toBe('dead');
    c.wait(5 * HOUR);
    c.run(spec);
    expect(childIds(c)).toHaveLength(1);
  });

  test('can be forced twice in one second, and still counts children that were collected', () => {
    const c = new Cluster('a');
    c.run(periodic({ Spec: '@yearly', Enabled: false }));
    for (let times = 0; times < 2; times++) c.exit(c.copy(0, c.send({ type: 'ForceLaunch', ...REPORT }).createdId));
    expect(childIds(c)).toHaveLength(2);
    c.send({ type: 'CollectGarbage' });
    expect(childIds(c)).toEqual([]);
    expect(c.job('report').children).toEqual({ pending: 0, running: 0, dead: 2 });
  });

  test('is planned as one of its launches', () => {
    const c = new Cluster('a');
    expect(planJob(c.state, periodic({ Spec: '@hourly' }), c.inputs)).toMatchObject({
      groups: [{ place: 1 }],
      nextLaunchMs: START_MS + HOUR,
    });
  });

  test('cannot replace a plain job, or be evaluated', () => {
    const c = new Cluster('a');
    c.run(periodic({ Spec: '@hourly' }));
    expect(c.refusalOf(registerJob(batch()))).toMatchObject(
      refused('invalid', 'from type "periodic batch" to "batch"'),
    );
    expect(c.refusalOf(evaluateJob(REPORT))).toMatchObject(refused('invalid', "can't evaluate a periodic"));
    expect(c.refusalOf(dispatchJob())).toMatchObject(refused('invalid', 'not a parameterized job'));
  });
});

describe('a parameterized job', () => {
  test('gives each dispatch its payload and meta, once for each token', () => {
    const c = new Cluster('a');
    c.run(parameterized({ MetaRequired: ['day'] }, { Meta: { team: 'x' } }));
    const dispatch = dispatchJob({
      payload: 'aGk=',
      meta: { day: 'mon' },
      idPrefix: 'p',
      idempotencyToken: 't',
      priority: 70,
    });
    const { createdId, evalId } = c.send(dispatch);
    expect(createdId).toMatch(/^report\/dispatch-p-\d+-[0-9a-f]{8}$/);
    expect(c.copy(0, createdId).evalId).toBe(evalId);
    expect(c.job(createdId).current.job.spec).toMatchObject({
      Payload: 'aGk=',
      Meta: { team: 'x', day: 'mon' },
      Priority: 70,
      Dispatched: true,
    });
    expect(c.send(dispatch)).toEqual({ ok: true, createdId, jobModifyIndex: c.job(createdId).createIndex });
  });

  test.each([
    ['required meta keys: ["day"]', { MetaRequired: ['day'] }, {}],
    ['unpermitted metadata keys: ["day"]', {}, { meta: { day: 'mon' } }],
    ['required by parameterized job', { Payload: 'required' }, {}],
    ['forbidden by parameterized job', { Payload: 'forbidden' }, { payload: 'aGk=' }],
    ['exceeds maximum size; 16386 > 16384', {}, { payload: 'A'.repeat(21_848) }],
    ['no spaces', {}, { idPrefix: 'a b' }],
  ])('refuses a dispatch: %s', (message, rules, request) => {
    const c = new Cluster('a');
    c.run(parameterized(rules));
    expect(c.refusalOf(dispatchJob(request))).toMatchObject(refused('invalid', message));
  });

  test('that is periodic too passes its schedule on to what is dispatched', () => {
    const c = new Cluster('a');
    c.run(parameterized({}, { Periodic: { Spec: '@hourly' } }));
    const { createdId } = c.send(dispatchJob());
    c.wait(HOUR);
    expect(childIds(c)).toEqual([createdId]);
    expect(c.live(`${createdId}/periodic-${(START_MS + HOUR) / 1000}`)).toHaveLength(1);
  });
});

test('no job can claim a parent', () => {
  const claim = registerJob(batch({ job: { ParentID: 'payments' } }));
  expect(new Cluster('a').refusalOf(claim)).toMatchObject(refused('invalid', 'ParentID'));
});
