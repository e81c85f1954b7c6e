import { expect, test } from '@jest/globals';
import { batch, job, worker } from '../testing/job-files.js';
import { hasEnded } from '../testing/operator.js';

export function launches(operator) {
  test.concurrent('a periodic job launches by itself and by force', async () => {
    const { cluster } = operator;
    const everySecond =
      'periodic {\n crons = ["* * * * * * *"]\n prohibit_overlap = true\n time_zone = "Asia/Tokyo"\n }';
    const file = job('ticking', everySecond, batch('exec sleep 3600'));
    expect((await operator.plan(file)).output).toContain('next periodic launch');
    expect(await operator.run(file)).toContain('Approximate next launch time');
    await cluster.until(async () => (await cluster.get('/v1/job/ticking/summary')).Children.Running === 1);

    await operator.nomad('job', 'periodic', 'force', 'ticking');
    await operator.nomad('job', 'stop', 'ticking');

    const children = await cluster.get('/v1/jobs?prefix=ticking/periodic-');
    expect(children).toMatchObject([{ ParentID: 'ticking' }, { ParentID: 'ticking' }]);
    expect(await operator.nomad('job', 'status', 'ticking')).toContain(children[0].ID);
  });

  test.concurrent('a dispatch runs with its payload and meta', async () => {
    const { cluster } = operator;
    const task = 'dispatch_payload { file = "input" }';
    const rules = 'parameterized {\n payload = "required"\n meta_required = ["who"]\n }';
    await operator.run(
      job('greet', rules, batch('echo $(cat local/input) $NOMAD_META_who $NOMAD_JOB_PARENT_ID', { task })),
    );

    const dispatch = (...flags) => cluster.nomadWith({ input: 'hello' }, 'job', 'dispatch', ...flags, 'greet', '-');
    expect(await dispatch()).toMatchObject({ code: 1, output: expect.stringContaining('required meta keys') });
    const [childId] = /greet\/dispatch-\S+/.exec((await dispatch('-meta', 'who=you')).stdout) ?? [''];

    const [alloc] = await operator.untilAllocations(childId, (all) => all.every(hasEnded));
    expect(await operator.nomad('alloc', 'logs', alloc.ID)).toBe('hello you greet\n');
    expect(await operator.nomad('job', 'status', 'greet')).toContain(childId);
  });

  test.concurrent('a sysbatch job runs once on each node', async () => {
    await operator.run(job('once', batch('true').replace('"batch"', '"sysbatch"')));
    const allocs = await operator.untilAllocations('once', (all) => all.every(hasEnded));
    expect(allocs).toMatchObject([{ ClientStatus: 'complete' }, { ClientStatus: 'complete' }]);
    expect(await operator.cluster.get('/v1/job/once')).toMatchObject({ Status: 'dead' });
  });

  test.concurrent('a tagged version can be shown, reverted to and untagged', async () => {
    await operator.run(job('tagged', worker({ count: 0 })));
    await operator.nomad('job', 'tag', 'apply', '-name', 'good', '-description', 'Known to work', 'tagged');
    await operator.run(job('tagged', worker({ count: 0, release: 'two' })));
    expect(await operator.nomad('job', 'history', 'tagged')).toContain('Known to work');

    await operator.nomad('job', 'revert', 'tagged', 'good');
    expect(await operator.nomad('job', 'inspect', 'tagged')).toContain('"RELEASE": "one"');
    await operator.nomad('job', 'tag', 'unset', '-name', 'good', 'tagged');
    expect(await operator.nomad('job', 'history', 'tagged')).not.toContain('Known to work');
  });
}

/** It changes the whole region, so it runs alone. */
export function preemption(operator) {
  test('once it is turned on, a higher priority evicts a lower one', async () => {
    const { cluster } = operator;
    const port = { count: 2, group: 'network {\n port "held" { static = 19 }\n }' };
    await operator.run(job('humble', 'priority = 10', worker(port)));
    await operator.nomad('operator', 'scheduler', 'set-config', '-preempt-service-scheduler=true');
    expect(await operator.nomad('operator', 'scheduler', 'get-config')).toMatch(/Preemption Service Scheduler += true/);

    const urgent = job('urgent', 'priority = 90', worker({ ...port, count: 1 }));
    expect((await operator.plan(urgent)).output).toMatch(/Preemptions:[^]*humble/);
    await operator.run(urgent);

    const [winner] = await operator.untilRunning('urgent', 1);
    const [victim] = (await cluster.allocations('humble')).filter(hasEnded);
    expect(await cluster.get(`/v1/allocation/${victim.ID}`)).toMatchObject({
      DesiredStatus: 'evict',
      PreemptedByAllocation: winner.ID,
    });
    await operator.nomad('operator', 'scheduler', 'set-config', '-preempt-service-scheduler=false');
    await operator.reset();
  });
}
