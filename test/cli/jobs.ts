import { expect, test } from '@jest/globals';
import { gateTo } from './testing/gate.js';
import { jobFile, type Operator } from './testing/operator.js';

export function jobs(operator: Operator): void {
  test('a deployment shows what each copy waits for, also on a screen too small for all', async () => {
    await operator.say('job run -', jobFile('shop', { count: 3 }));
    const file = await operator.file(
      'shop.hcl',
      jobFile('shop', { count: 3, script: 'echo 2', update: 'canary = 1\nmax_parallel = 3' }),
    );
    const run = operator.onTerminal(['run', file], {}, 6);
    await run.shows('To go on: drover deployment promote');
    expect(run.stdout).toMatch(/and \d more/);
    const status = await operator.say('deployment status shop');
    expect(status.match(/v0 .*stays until the canaries are promoted/g)).toHaveLength(3);
    expect(status).toMatch(/v1 canary +node-\d +healthy/);

    await operator.say('deployment promote -detach shop');
    expect(await run.exited).toBe(0);
    const copy = '  ✓ \\w{8}  shop.g\\[\\d]  v1  node-\\d  healthy\n';
    expect(run.screen).toMatch(
      new RegExp(
        `^Submitted shop.\nDeployment \\w{8} of shop v1 finished with status "successful": 3 of 3 healthy\n(.*\n)*${copy}(.*\n)*$`,
      ),
    );
    expect(run.screen).not.toContain('To go on');
  });

  test('a job is scaled, stopped, started and reverted', async () => {
    expect(await operator.say('job scale shop 1')).toContain('Scaled shop.g from 3 to 1.');
    expect(await operator.say('job history -p shop')).toContain('Count: "3" => "1"');
    await operator.say('job stop shop');
    expect(
      (await operator.get('job/shop/allocations')).filter(({ ClientStatus }) => ClientStatus === 'running'),
    ).toEqual([]);
    await operator.say('job start shop');
    expect(await operator.running('shop')).toHaveLength(1);
    await operator.say('job revert -detach shop 0');
    expect(await operator.get('job/shop')).toMatchObject({ Version: 5, TaskGroups: [{ Count: 3 }] });
    expect(await operator.say('job inspect -hcl -version 0 shop')).toBe(jobFile('shop', { count: 3 }));
  });

  test('status and why say why a job is not placed, and its watchers learn of its failure despite an outage', async () => {
    const gate = await gateTo(operator.env.NOMAD_ADDR);
    const events = operator.start('events -f -topic Deployment:shop-big', gate.env);
    await events.shows('Following events');
    const run = operator.start('job run -', gate.env);
    const finished = run.finish(jobFile('shop-big', { memory: 9_999_999 }));
    const reason = '"memory" is exhausted on 2 nodes';
    await run.shows(`no node for 1 copy: ${reason}`);
    for (const output of await Promise.all([operator.say('job status shop-'), operator.say('why shop-big')]))
      expect(output).toContain(reason);
    gate.cut();
    await Promise.all([run.shows('Trying again'), events.shows('Trying again')]);
    await operator.say('deployment fail shop-big');
    gate.mend();
    await events.shows('of shop-big failed');
    await events.interrupt();
    const indexes = events.stdout.match(/(?<=^\S+ +)\d+/gm);
    expect(indexes).toEqual([...new Set(indexes)]);
    expect(events.stdout).toMatch(/of shop-big running.*of shop-big failed/s);
    expect(await finished).toMatchObject({ code: 1, stdout: expect.stringContaining('finished with status "failed"') });
  });

  test('an ambiguous name lists what it matches, and a change takes no prefix of a job', async () => {
    const [several, partial, node, empty] = await Promise.all([
      operator.run('job status sho'),
      operator.run('job stop shop shop-b'),
      operator.run('node status node'),
      operator.run(['node', 'drain', '']),
    ]);
    expect(several).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/several jobs:\n {2}shop +in default.*\n {2}shop-big /),
    });
    expect(partial).toMatchObject({ code: 1, stderr: expect.stringContaining('Did you mean "shop-big"?') });
    expect(node).toMatchObject({ code: 1, stderr: expect.stringMatching(/Did you mean:\n.*node-1.*\n.*node-2/) });
    expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining('is empty') });
    expect(await operator.get('job/shop')).toMatchObject({ Stop: false });
    await operator.say('job stop -detach shop shop-big');
  });

  test('a dispatched job is listed under its parent, with the slash in its ID', async () => {
    await operator.say(
      'job run -',
      jobFile('report', { type: 'batch', job: 'parameterized { meta_required = ["month"] }' }),
    );
    const { DispatchedJobID: id } = JSON.parse(
      await operator.say('job dispatch -json -meta month=05 report -', 'data'),
    );
    const [parent, child] = await Promise.all([
      operator.say('job status report'),
      operator.say(['job', 'status', '-json', id]),
    ]);
    expect(parent).toContain(id);
    expect(JSON.parse(child)).toMatchObject({ Meta: { month: '05' }, ParentID: 'report' });
  });
}
