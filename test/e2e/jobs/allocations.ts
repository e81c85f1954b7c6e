import { expect, test } from '@jest/globals';
import { ask, isGone } from '../testing/copies.js';
import { job, web, worker } from '../testing/job-files.js';
import { short } from '../testing/operator.js';

export function allocations(operator) {
  const nomad = (...args) => operator.nomad(...args);

  test.concurrent('an allocation is shown, restarted in place, and stopped and replaced', async () => {
    await operator.run(job('site', web('site')));
    const [alloc] = await operator.live('site');
    const [copy] = await operator.cluster.service('site');
    const status = await nomad('alloc', 'status', short(alloc.ID));
    expect(status).toMatch(/^Client Status += running$[^]*^Deployment Health += healthy$/m);
    expect(status).toContain(`${copy.Address}:${copy.Port}`);
    expect(await nomad('alloc', 'status', '-verbose', alloc.ID)).toMatch(
      /^Node +binpack .* final score\n[\da-f-]{36} +0\.\d+ /m,
    );
    expect(await nomad('eval', 'status', alloc.EvalID)).toMatch(/^Plan Annotations\n.*Place.*\n\S+ +0 +1 /m);
    expect(await nomad('alloc', 'checks', short(alloc.ID))).toMatch(/^Status += +success$/m);
    const { pid } = await ask(copy);

    await nomad('alloc', 'restart', short(alloc.ID));
    const restarted = await operator.cluster.until(() => ask(copy));
    expect(restarted.allocId).toBe(alloc.ID);
    expect(restarted.pid).not.toBe(pid);
    await operator.untilAllocations('site', ([only]) => only.TaskStates.main.Restarts === 1);

    await nomad('alloc', 'stop', short(alloc.ID));
    const [replacement] = await operator.untilRunning('site', 1);
    expect(replacement).toMatchObject({ Name: alloc.Name, PreviousAllocation: alloc.ID });
    expect(await nomad('job', 'allocs', 'site')).toMatch(new RegExp(`^${short(alloc.ID)} .* stop +complete`, 'm'));
    expect(await isGone(copy)).toBe(true);
  });

  test.concurrent('alloc logs shows each stream, and its tail', async () => {
    const script = 'echo "I am $NOMAD_JOB_ID"; echo second; echo oops >&2; exec sleep 3600';
    await operator.run(job('talker', worker({ script })));
    const [{ ID }] = await operator.live('talker');
    expect(await operator.cluster.until(() => nomad('alloc', 'logs', '-stderr', short(ID)))).toBe('oops\n');
    await operator.cluster.until(
      async () => (await nomad('alloc', 'logs', '-job', 'talker')) === 'I am talker\nsecond\n',
    );
    expect(await nomad('alloc', 'logs', '-tail', '-n', '1', short(ID), 'main')).toBe('second\n');
  });

  test.concurrent('status, eval, deployment, service and node commands find things by their short ids', async () => {
    await operator.run(job('catalog', web('catalog')));
    const [{ ID, EvalID, NodeID, NodeName, DeploymentID }] = await operator.live('catalog');
    const [{ Address, Port }] = await operator.cluster.service('catalog');

    expect(await nomad('status', 'catalog')).toMatch(/^Type += service$/m);
    expect(await nomad('status', short(ID))).toMatch(/^Name += catalog\.app\[0\]$/m);
    expect(await nomad('status', short(NodeID))).toMatch(new RegExp(`^Name += ${NodeName}$[^]*^${short(ID)} `, 'm'));
    expect(await nomad('status', short(EvalID))).toMatch(/^Status += complete$[^]*^TriggeredBy += job-register$/m);
    expect(await nomad('status', short(DeploymentID))).toMatch(/^Status += successful$[^]*^app +1 +1 +1 +0 /m);
    expect(await nomad('deployment', 'list')).toMatch(
      new RegExp(`^${short(DeploymentID)} +catalog +0 +successful`, 'm'),
    );
    expect(await nomad('eval', 'list', '-job', 'catalog')).toContain(short(EvalID));
    expect(await nomad('service', 'list')).toMatch(/^catalog +\[live\]$/m);
    expect(await nomad('service', 'info', 'catalog')).toContain(`${Address}:${Port}`);
  });

  test.concurrent('discovery follows health, and drops a copy before it is signalled', async () => {
    const { cluster } = operator;
    await operator.run(job('pair', web('pair', { count: 2, group: 'shutdown_delay = "1h"' })));
    const [first, second] = await cluster.service('pair');
    const listed = async () => (await cluster.service('pair')).map(({ AllocID }) => AllocID);
    const untilListed = (count) => cluster.until(async () => (await listed()).length === count);

    await ask(first, '/unready');
    await untilListed(1);
    expect(await listed()).toEqual([second.AllocID]);
    expect(await operator.copies('pair')).toHaveLength(2);

    await ask(second, '/unready');
    await untilListed(2); // With none healthy, all are listed.
    await ask(first, '/ready');
    await untilListed(1);
    expect(await listed()).toEqual([first.AllocID]);

    await nomad('job', 'stop', 'pair');
    expect(await operator.copies('pair')).toEqual([]);
    expect(await ask(first)).toMatchObject({ ready: true });

    // A copy that exits by itself need not wait out the delay.
    for (const copy of [first, second]) await ask(copy, '/exit');
    await operator.untilRunning('pair', 0);
  });
}
