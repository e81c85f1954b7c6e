import { expect, test } from '@jest/globals';
import { freePort, until } from '../../support/cluster.js';
import { scrape } from '../../support/scrape.js';
import { job, system, worker } from '../testing/job-files.js';
import type { Operator } from '../testing/operator.js';

export function shutdown(operator: Operator): void {
  test('on SIGTERM an agent drains its node, and at its next start undoes only that', async () => {
    const { cluster } = operator;
    const port = await freePort();
    const flags = ['--drain-on-shutdown', '--drain-ignore-system-jobs', `--health-port=${port}`];
    const leaving = await cluster.addAgent({ flags });
    const runsOn = async (id: string): Promise<string[]> =>
      (await cluster.allocations(id))
        .filter(({ ClientStatus }) => ClientStatus === 'running')
        .map(({ NodeID }) => NodeID);
    const eligibility = async () => (await cluster.nodes()).find(({ ID }) => ID === leaving.id)?.SchedulingEligibility;
    const untilReady = () => until(async () => (await fetch(`http://127.0.0.1:${port}/health/ready`)).ok);

    await cluster.runJob(job('moves', worker()), '-detach');
    await cluster.runJob(job('stays', system()), '-detach');
    await until(async () => (await runsOn('moves')).length === 1 && (await runsOn('stays')).length === 1);
    expect(await scrape(`http://127.0.0.1:${port}/metrics`)).toMatchObject({ drover_agent_allocations: 2 });
    const other = await cluster.addAgent();

    await leaving.stop();
    expect(leaving.output).toContain('The drain has ended');
    expect(await runsOn('moves')).not.toContain(leaving.id);
    expect(await runsOn('stays')).toContain(leaving.id);
    expect(await eligibility()).toBe('ineligible');
    await until(async () => (await runsOn('moves')).includes(other.id));

    await leaving.start();
    await until(async () => (await eligibility()) === 'eligible');

    await cluster.nomad('node', 'eligibility', '-disable', leaving.id);
    await leaving.stop();
    await leaving.start();
    await untilReady();
    expect(await cluster.get(`/v1/node/${leaving.id}`)).toMatchObject({ LastDrain: { Meta: { message: 'shutdown' } } });
    expect(await eligibility()).toBe('ineligible');
  });
}
