import { expect, test } from '@jest/globals';
import { ask } from '../testing/copies.js';
import { batch, job, onNode, system, web, worker } from '../testing/job-files.js';
import { idsOf, nodesOf, short } from '../testing/operator.js';

export function lifecycle(operator) {
  const nomad = (...args) => operator.nomad(...args);

  test.concurrent('a service is planned, run, updated, scaled, reverted, stopped, started and purged', async () => {
    const { cluster } = operator;
    const file = (release) => job('store', web('store', { count: 2, release }));
    const releases = async (count) => {
      await operator.untilRunning('store', count);
      return Promise.all((await cluster.service('store')).map(async (copy) => (await ask(copy)).release));
    };

    const first = await operator.plan(file('one'));
    expect(first).toMatchObject({ code: 1, stdout: expect.stringContaining('+ Task Group: "app" (2 create)') });
    expect(first.stdout).toContain('All tasks successfully allocated');
    expect((await cluster.request('/v1/job/store')).status).toBe(404);
    expect(await operator.run(file('one'), '-check-index', '0')).toContain('Deployment completed successfully');
    expect(nodesOf(await operator.live('store'))).toEqual(['node-1', 'node-2']);
    expect(await nomad('job', 'status', 'store')).toMatch(/^app +0 +0 +2 +0 +0 +0 +0$/m);
    expect(await operator.plan(file('one'))).toMatchObject({ code: 0 });

    const change = await operator.plan(file('two'));
    expect(change).toMatchObject({ code: 1, stdout: expect.stringMatching(/Env\[RELEASE\]: "one" => "two"/) });
    expect(change.stdout).toContain('forces create/destroy update');
    const [, index] = /-check-index (\d+)/.exec(change.stdout);
    await operator.run(file('two'), '-check-index', index);
    expect(await releases(2)).toEqual(['two', 'two']);
    const stale = await cluster.runJob(file('three'), '-check-index', index);
    expect(stale).toMatchObject({ code: 1, output: expect.stringContaining('conflicting job modify index') });

    await nomad('job', 'scale', 'store', '3');
    expect(await releases(3)).toEqual(['two', 'two', 'two']);
    const history = await nomad('job', 'history', '-p', 'store');
    expect(history.match(/(?<=^Version += )\d+/gm)).toEqual(['2', '1', '0']);
    expect(history).toMatch(/Count: "2" => "3"[^]*Env\[RELEASE\]: "one" => "two"/);

    await nomad('job', 'revert', 'store', '0');
    expect(await releases(2)).toEqual(['one', 'one']);
    expect(await nomad('job', 'inspect', '-hcl', 'store')).toContain(file('one').trim());

    await nomad('job', 'stop', 'store');
    expect(await releases(0)).toEqual([]);
    expect(await nomad('job', 'status')).toMatch(/^store +service +50 +dead \(stopped\)/m);
    await nomad('job', 'start', 'store');
    expect(await releases(2)).toEqual(['one', 'one']);

    await nomad('job', 'stop', '-purge', 'store');
    expect(await cluster.nomad('job', 'status', 'store')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No job(s) with prefix or ID "store" found'),
    });
  });

  test.concurrent('a batch job runs once, and not again when the same file is submitted', async () => {
    const file = job('sums', batch('echo "part $NOMAD_ALLOC_INDEX"', { count: 2 }));
    await operator.run(file);
    const done = await operator.untilAllocations('sums', (all) => all.every((a) => a.ClientStatus === 'complete'));
    const logs = await Promise.all(done.map(({ ID }) => nomad('alloc', 'logs', ID)));
    expect(new Set(logs)).toEqual(new Set(['part 0\n', 'part 1\n']));
    expect(await nomad('job', 'status', 'sums')).toMatch(/^Status += dead$[^]*^app +0 +0 +0 +0 +2 +0 +0$/m);

    await operator.run(file);
    expect(idsOf(await operator.cluster.allocations('sums'))).toEqual(idsOf(done));
  });

  test.concurrent('a system job runs on every node that meets its constraints', async () => {
    expect((await operator.plan(job('exporter', system()))).stdout).toContain('(2 create)');
    await operator.run(job('exporter', system()));
    expect(nodesOf(await operator.untilRunning('exporter', 2))).toEqual(['node-1', 'node-2']);
    await operator.run(job('exporter', onNode('node-2'), system()));
    expect(nodesOf(await operator.untilRunning('exporter', 1))).toEqual(['node-2']);
    await nomad('job', 'stop', 'exporter');
    await operator.untilRunning('exporter', 0);
  });

  test.concurrent('namespaces keep jobs of one name apart, and cannot be deleted while in use', async () => {
    const { cluster } = operator;
    await nomad('namespace', 'apply', '-description', 'The data team', 'data');
    expect(await nomad('namespace', 'list')).toMatch(/^data +The data team$/m);
    expect(await nomad('namespace', 'status', 'data')).toMatch(/^Description += The data team$/m);
    await operator.run(job('twin', worker()));
    await operator.run(job('twin', 'namespace = "data"', worker({ count: 2 })));
    expect((await nomad('job', 'status', '-namespace', '*')).match(/(?<=^twin +)\w+/gm)).toEqual(['data', 'default']);
    expect(await nomad('job', 'status', '-namespace', 'data', 'twin')).toMatch(/^app +0 +0 +2 /m);
    expect(await cluster.nomad('namespace', 'delete', 'data')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/job/),
    });

    await nomad('job', 'stop', '-purge', '-namespace', 'data', 'twin');
    await cluster.until(() => nomad('namespace', 'delete', 'data'));
    expect(await nomad('namespace', 'list')).not.toContain('The data team');
    expect(await operator.live('twin')).toHaveLength(1);
  });

  test.concurrent('what does not fit says why, and is placed when room appears', async () => {
    await operator.run(job('hog', onNode('node-1'), worker({ memory: 5000 })));
    const file = job('waiter', onNode('node-1'), batch('exec sleep 3600', { memory: 5000 }));
    const reasons = /Constraint "\$\{node.unique.name\} = node-1": 1 nodes excluded[^]*"memory" exhausted on 1 nodes/;
    expect((await operator.plan(file)).stdout).toMatch(reasons);
    expect(await operator.cluster.runJob(file)).toMatchObject({ code: 2, stdout: expect.stringMatching(reasons) });
    const status = await nomad('job', 'status', 'waiter');
    expect(status).toMatch(/^Status += pending$[^]*^app +1 +0 +0 /m);
    expect(status).toMatch(reasons);
    const [blocked] = JSON.parse(await nomad('eval', 'list', '-json', '-job', 'waiter', '-status', 'blocked'));
    expect(await nomad('eval', 'status', short(blocked.ID))).toMatch(/^Status += blocked$/m);

    await nomad('job', 'stop', 'hog');

    expect(nodesOf(await operator.untilRunning('waiter', 1))).toEqual(['node-1']);
    expect(await nomad('job', 'status', 'waiter')).not.toContain('Placement Failure');
    expect(await nomad('eval', 'list', '-job', 'waiter')).not.toContain('blocked');
  });
}
