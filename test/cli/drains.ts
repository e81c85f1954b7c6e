import { beforeAll, expect, test } from '@jest/globals';
import { checkout } from '../support/drover-process.js';
import { jobFile, type Operator } from './testing/operator.js';
import { COLUMNS, ESCAPE } from './testing/shell.js';

export function drains(operator: Operator): void {
  let first;
  let [home, other] = ['', ''];
  const node = async (name: string) => (await operator.get('nodes')).find(({ Name }) => Name === name);

  beforeAll(async () => {
    await operator.say('job run -', jobFile('solo'));
    [first] = await operator.running('solo');
    [home, other] = first.NodeName === 'node-1' ? ['node-1', 'node-2'] : ['node-2', 'node-1'];
  });

  test('one that would cause an outage exits with 3 and changes nothing, unless it is accepted', async () => {
    const declined = operator.onTerminal(`node drain ${home}`);
    const [dry, piped, pool, safe] = await Promise.all([
      operator.run(`node drain --dry-run --json ${first.NodeID.slice(0, 8)}`),
      operator.run(`node drain -enable ${home}`, { input: 'y\n', env: { DROVER_YES: 'true' } }),
      operator.run('pool drain default'),
      operator.run(`node drain -dry-run ${other}`),
      declined.shows('anyway? [y/N]').then(() => declined.type('\n')),
    ]);
    expect(dry.code).toBe(3);
    expect(JSON.parse(dry.stdout)).toMatchObject({ Safe: false, Moves: [{ AllocID: first.ID, Outage: true }] });
    expect(piped).toMatchObject({ code: 3, stderr: expect.stringContaining('Add --yes') });
    expect(piped.stdout).toContain('Not safe: it would cause an outage of solo.g.');
    expect(pool).toMatchObject({ code: 3, stdout: expect.stringContaining('nowhere to go') });
    expect(safe.code).toBe(0);
    expect(await declined.exited).toBe(3);
    expect(await operator.get('nodes')).toMatchObject(
      Array(2).fill({ SchedulingEligibility: 'eligible', LastDrain: null }),
    );
  });

  test('on a terminal it asks, draws its progress in place, and leaves where each copy went', async () => {
    const drain = operator.onTerminal(['node', 'drain', home, '-m', '-new kernel', '-deadline=5m']);
    await drain.shows('anyway? [y/N]');
    drain.type('y\n');
    expect(await drain.exited).toBe(0);
    expect(drain.stdout).toContain(`${ESCAPE}[31m`);
    expect(drain.screen).toMatch(
      new RegExp(
        `deadline of 5m.\n${home} is drained\n  . ${first.ID.slice(0, 8)}  solo.g  replaced by \\w{8} on ${other}`,
      ),
    );
    expect(drain.screen.split('\n').filter((line) => line.length > COLUMNS)).toEqual([]);
    expect(await node(home)).toMatchObject({ LastDrain: { Status: 'complete', Meta: { message: '-new kernel' } } });
  });

  test('history, why and events tell of it', async () => {
    const [history, why, events] = await Promise.all([
      operator.say(`history ${home}`),
      operator.say(`why ${first.ID.slice(0, 8)}`),
      operator.say('events --index 1 --topic Node --json'),
    ]);
    expect(history).toMatch(
      /token:Bootstrap Token@127.0.0.1 +Node node-. was told to drain with a deadline of 5m: -new kernel/,
    );
    expect(why).toMatch(/was stopped because its node was drained.*because +Node node-. was told to drain/s);
    expect(
      events
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
        .at(-1),
    ).toMatchObject({ Type: 'NodeDrain', Key: first.NodeID });
  });

  test('piped, it says in plain lines what a copy waits for; leaving it does not cancel it', async () => {
    await operator.say('job run -', jobFile('solo', { group: 'meta { drover_surge = "1" }' }));
    const events = operator.start('events --follow --topic Node');
    await events.shows('Following events');
    const drain = operator.start(`node drain -enable -yes -no-deadline ${other}`);
    await drain.shows(`Draining ${other}: 1 allocation left`);
    await drain.shows('serving until its replacement is healthy');
    expect(await drain.interrupt()).toBe(130);
    expect(drain.stderr).toContain('The drain goes on.');
    expect(drain.stdout).not.toContain(ESCAPE);
    await events.shows(`node ${other} ready, draining`);
    await events.interrupt();
    expect(await operator.run(`node drain --monitor --timeout 1ms ${other}`)).toMatchObject({ code: 1 });

    const monitor = operator.start(`node drain -monitor ${other}`);
    await monitor.shows('1 allocation left');
    await operator.say(`node drain -disable ${other}`);
    expect(await monitor.finish()).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/solo.g {2}stays\n.*was cancelled\n$/),
    });
    expect(await node(other)).toMatchObject({ Drain: false, SchedulingEligibility: 'eligible' });
  });

  test("a pool's drain is followed by its ID, and ends once there is room", async () => {
    const { ID } = JSON.parse(await operator.say('pool drain -yes -detach -json -max-nodes 2 default'));
    expect(await operator.say(`drain status ${ID.slice(0, 4)}`)).toMatch(new RegExp(`${other} +draining\n.*solo.g`));
    await operator.say(`drain cancel ${ID.slice(0, 4)}`);
    await operator.say(`node eligibility -enable ${home}`);
    expect(await operator.say(['node', 'drain', '--filter', `Name == "${other}"`])).toMatch(
      new RegExp(`solo.g {2}replaced by \\w{8} on ${home}, healthy`),
    );
    await operator.say(`node eligibility -enable ${other}`);
  });

  test('a rebalance moves the copy whose node no longer suits it', async () => {
    const group = 'meta { drover_surge = "1" }\nconstraint {\nattribute = "${meta.old}"\noperator = "is_not_set"\n}';
    await operator.say('job run -', jobFile('solo', { group }));
    await operator.say(`node meta apply ${home} old=yes`);
    expect(await operator.say('pool rebalance default')).toMatch(/moves 1 allocation.*Rebalanced default\n$/s);
    expect(await operator.running('solo')).toMatchObject([{ NodeName: other }]);
    await operator.say('job stop -purge solo');
  });

  test('a fleet is planned and applied from HCL or JSON, and a spec that strands a job is not safe', async () => {
    const plans = await Promise.all(
      ['hcl', 'json'].map((kind) => operator.say(['fleet', 'plan', '--json', `${checkout}examples/fleet.${kind}`])),
    );
    expect(plans[0]).toBe(plans[1]);
    const spec = 'node_pool "blue" {\nreplicas = 1\ndrain_deadline = "1m"\nreserved { cpu_percent = 10 }\n}';
    expect(await operator.say('fleet apply -', spec)).toMatch(/blue {2}1 of 1 ready.*The fleet matches its spec\n$/s);
    const NodePools = [{ Name: 'blue', Replicas: 1, DrainDeadline: 60e9, Reserved: { CPUPercent: 10 } }];
    await operator.say('job run -', jobFile('tenant', { job: 'node_pool = "blue"' }));

    const [refused, empty, misspelt] = await Promise.all(
      ['{}', '', spec.replace('replicas', 'replica')].map((input) => operator.run('fleet apply -', { input })),
    );
    expect(refused).toMatchObject({ code: 3, stdout: expect.stringMatching(/Not safe:.*tenant/s) });
    expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining('The file is empty.') });
    expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringMatching(/stdin:2:1: .*Did you mean "replicas"/) });
    expect((await operator.get('fleet')).Spec).toEqual({ NodePools });
    await operator.say('fleet apply --yes -', '{}');
    expect((await operator.get('fleet')).Pools.flatMap(({ Members }) => Members)).toEqual([]);
  });
}
